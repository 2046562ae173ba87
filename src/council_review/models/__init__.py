"""Model vendors behind one interface. An SDK is imported only when a call is about to be made."""
