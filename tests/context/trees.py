class Counting:
    """A tree in memory that notes how many files each read asks for."""

    def __init__(self, files):
        self.files, self.reads = files, []

    def paths(self, folder=""):
        return [path for path in self.files if path.startswith(folder)]

    def read(self, paths):
        found = {path: self.files[path].encode() for path in paths if path in self.files}
        self.reads += [len(found)] if found else []
        return found
