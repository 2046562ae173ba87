# Fifty model-written decision records of an invented parcel carrier, by path. See README.md.
docs/adr/0001-record-decisions.md: |
  # 1. Record architecture decisions
  Date: 2023-01-09
  ## Status
  Accepted
  ## Context
  New engineers keep asking why things are as they are, and the answers live in chat.
  ## Decision
  We keep one short record for each significant decision in this folder.
  ## Consequences
  A reversed decision gets a new record; the old one stays.
docs/adr/0002-postgres.md: |
  # Use PostgreSQL as the system of record
  - Status: accepted
  - Date: 2023-02-15
  - Tags: postgres
  ## Context and Problem Statement
  Shipments, invoices and accounts need transactions, and the team knows SQL.
  ## Decision Outcome
  Business data that must survive lives in PostgreSQL, one database for each service. We run and upgrade several clusters.
docs/adr/0003-rabbitmq.md: |
  ---
  status: "superseded by [ADR-0017](0017-kafka.md)"
  date: 2023-03-22
  ---
  # Use RabbitMQ between services
  ## Context and Problem Statement
  Services call each other synchronously and fail together.
  ## Decision Outcome
  Services exchange events through RabbitMQ topic exchanges.
  ### Consequences
  Consumed messages cannot be replayed.
docs/adr/0004-money.md: |
  # 4. Store money as integer minor units
  Date: 2023-03-02
  ## Status
  Accepted
  ## Context
  Floating-point rounding left invoices a cent off.
  ## Decision
  Amounts are integers in the currency's minor unit, beside an ISO 4217 code.
  ## Consequences
  Display code has to know each currency's exponent.
docs/adr/0005-utc.md: |
  # Keep timestamps in UTC
  * Status: accepted
  * Date: 2023-04-09
  ## Context and Problem Statement
  Depot scans were ambiguous on the night the clocks change.
  ## Decision Outcome
  Stored and transmitted times are UTC. Local time is applied only for display.
  ### Negative Consequences
  * Delivery windows also carry the depot's time zone.
docs/adr/0006-monorepo.md: |
  # Keep backend services in one repository
  - Status: accepted
  - Date: 2023-05-16
  - Tags: monorepo
  ## Context and Problem Statement
  A change to a shared client took six pull requests.
  ## Decision Outcome
  All backend services share one repository and one build. The build has to test only what changed.
docs/adr/0007-graphql.md: |
  ---
  status: "rejected"
  date: 2023-05-23
  ---
  # Offer GraphQL to merchants
  ## Context and Problem Statement
  Two merchants asked to choose their own fields.
  ## Decision Outcome
  The public API would be served as GraphQL.
  ### Consequences
  Query cost is hard to limit, and most merchants use plugins.
docs/adr/0008-api-versions.md: |
  # 8. Version the public API by date
  Date: 2023-06-03
  ## Status
  Accepted
  ## Context
  Merchants upgrade their shop plugins rarely.
  ## Decision
  A breaking change gets a new dated version, and each version is served for 24 months.
  ## Consequences
  We maintain translation layers.
docs/adr/0009-idempotency.md: |
  # Require idempotency keys for label purchases
  * Status: accepted
  * Date: 2023-07-10
  ## Context and Problem Statement
  Retried requests bought the same label twice.
  ## Decision Outcome
  Every request that charges a merchant carries an idempotency key, remembered for 48 hours.
  ### Negative Consequences
  * Clients have to generate keys.
docs/adr/0010-terraform.md: |
  # Describe infrastructure in Terraform
  - Status: accepted
  - Date: 2023-07-17
  - Tags: terraform
  ## Context and Problem Statement
  Staging and production had drifted apart.
  ## Decision Outcome
  Cloud resources are created only through reviewed Terraform. Emergency changes have to be imported afterwards.
docs/adr/0011-sso.md: |
  ---
  status: "accepted"
  date: 2023-08-24
  ---
  # Sign staff in through the company identity provider
  ## Context and Problem Statement
  Leavers kept their accounts on internal tools.
  ## Decision Outcome
  Internal tools authenticate staff with OpenID Connect and hold no passwords.
  ### Consequences
  An outage of the provider locks staff out.
docs/adr/0012-react-native.md: |
  # 12. Build the driver app in React Native
  Date: 2023-09-04
  ## Status
  Superseded by [ADR-0031](0031-kotlin.md)
  ## Context
  We have web engineers and no mobile ones.
  ## Decision
  The driver app is written in React Native.
  ## Consequences
  Barcode scanning goes through a bridge.
docs/adr/0013-flags.md: |
  # Release behind feature flags
  * Status: accepted
  * Date: 2023-09-11
  ## Context and Problem Statement
  Long-lived branches made releases risky.
  ## Decision Outcome
  Unfinished work merges behind a flag, which is removed within 90 days of full rollout.
  ### Negative Consequences
  * Both paths need tests.
docs/adr/0014-logs.md: |
  # Write structured logs
  - Status: accepted
  - Date: 2023-10-18
  - Tags: logs
  ## Context and Problem Statement
  Free-text logs could not be joined across services.
  ## Decision Outcome
  Services log JSON lines with a trace id, kept for 30 days. Local output needs a formatter.
docs/adr/0015-migrations.md: |
  ---
  status: "accepted"
  date: 2023-11-25
  ---
  # Expand, then contract, database schemas
  ## Context and Problem Statement
  A renamed column broke the release that was still running.
  ## Decision Outcome
  A migration has to work with the previous release. Columns are dropped one release later.
  ### Consequences
  A rename takes three deployments.
docs/adr/0016-labels.md: |
  # 16. Render labels as ZPL and PDF
  Date: 2023-11-05
  ## Status
  Accepted
  ## Context
  Warehouses have thermal printers and small shops have office ones.
  ## Decision
  One label layout is rendered to both ZPL and PDF.
  ## Consequences
  Fonts are limited to those on the printers.
docs/adr/0017-kafka.md: |
  # Carry domain events on Kafka
  * Status: accepted
  * Date: 2023-12-12
  ## Context and Problem Statement
  Billing needs to replay a week of scans after a fault.
  ## Decision Outcome
  Domain events are published to Kafka, keyed by parcel id and retained for 14 days.
  ### Negative Consequences
  * Order holds only within one parcel.
docs/adr/0018-outbox.md: |
  # Publish events through an outbox
  - Status: accepted
  - Date: 2024-01-19
  - Tags: outbox
  ## Context and Problem Statement
  A crash between commit and publish lost scan events.
  ## Decision Outcome
  A service writes its events to an outbox table in the transaction that changes its state. Delivery is at least once, so consumers deduplicate.
docs/adr/0019-geocoding.md: |
  ---
  status: "accepted"
  date: 2024-01-26
  ---
  # Geocode addresses at booking
  ## Context and Problem Statement
  Drivers found bad addresses only at the door.
  ## Decision Outcome
  An address is geocoded when the label is bought, and the merchant is warned of a poor match.
  ### Consequences
  Booking depends on a geocoder.
docs/adr/0020-routing.md: |
  # 20. Plan routes overnight with OR-Tools
  Date: 2024-02-06
  ## Status
  Accepted
  ## Context
  Dispatchers spent two hours each morning ordering stops.
  ## Decision
  Vehicle routes are solved at 03:00 for each depot, and dispatchers may reorder them.
  ## Consequences
  Late parcels are inserted by hand.
docs/adr/0021-serverless.md: |
  # Move depot services to functions
  * Status: rejected
  * Date: 2024-03-13
  ## Context and Problem Statement
  Depot traffic is idle at night.
  ## Decision Outcome
  Sorting services would run as cloud functions.
  ### Negative Consequences
  * Cold starts exceed the conveyor's 200 ms budget.
docs/adr/0022-cards.md: |
  # Never handle card numbers
  - Status: accepted
  - Date: 2024-03-20
  - Tags: cards
  ## Context and Problem Statement
  A full payment-card audit would cost more than the checkout earns.
  ## Decision Outcome
  Card details are entered only in the payment provider's hosted fields. Checkout styling is limited.
docs/adr/0023-redis.md: |
  ---
  status: "accepted"
  date: 2024-04-27
  ---
  # Treat Redis as disposable
  ## Context and Problem Statement
  A failover lost pickup bookings that existed nowhere else.
  ## Decision Outcome
  Redis holds only what can be rebuilt from another store.
  ### Consequences
  Cold caches must be survivable.
docs/adr/0024-webhooks.md: |
  # 24. Sign merchant webhooks
  Date: 2024-05-07
  ## Status
  Accepted
  ## Context
  Merchants could not tell our callbacks from forged ones.
  ## Decision
  Each webhook carries an HMAC of its body and timestamp, and is retried for 24 hours.
  ## Consequences
  Merchants have a signing key to rotate.
docs/adr/0025-tracking-numbers.md: |
  # Make tracking numbers unguessable
  * Status: accepted
  * Date: 2024-05-14
  ## Context and Problem Statement
  Sequential numbers let anyone walk through other people's parcels.
  ## Decision Outcome
  Tracking numbers have 14 random characters and a check digit.
  ### Negative Consequences
  * They are harder to read over the phone.
docs/adr/0026-search.md: |
  # Search shipments with PostgreSQL
  - Status: accepted
  - Date: 2024-06-21
  - Tags: search
  ## Context and Problem Statement
  Support agents search by name and postcode a few times a minute.
  ## Decision Outcome
  Shipment search uses trigram indexes, with no separate search cluster. Ranking is basic.
docs/adr/0027-gateway.md: |
  ---
  status: "accepted"
  date: 2024-07-01
  ---
  # Reach recipients only through the messaging gateway
  ## Context and Problem Statement
  Three teams each called a vendor, and people who had replied STOP kept getting texts.
  ## Decision Outcome
  Every SMS and email to a recipient goes through the messaging gateway. No other service may call a messaging vendor or hold its credentials.
  ### Consequences
  The gateway is the one place for opt-outs, quiet hours and spend, and adds a queue hop.
docs/adr/0028-photos.md: |
  # 28. Delete doorstep photos after 90 days
  Date: 2024-07-08
  ## Status
  Accepted
  ## Context
  Proof-of-delivery photos show people's homes.
  ## Decision
  Photos are kept in private object storage and deleted after 90 days unless a claim is open.
  ## Consequences
  Late claims are settled without them.
docs/adr/0029-warehouse.md: |
  # Run analytics in the warehouse
  * Status: accepted
  * Date: 2024-08-15
  ## Context and Problem Statement
  A finance query slowed down label purchases.
  ## Decision Outcome
  Reports read from the data warehouse, loaded hourly, and never from a primary database.
  ### Negative Consequences
  * Figures lag by up to an hour.
docs/adr/0030-jenkins.md: |
  # Build on Jenkins
  - Status: deprecated
  - Date: 2024-09-22
  - Tags: jenkins
  ## Context and Problem Statement
  We need builds inside the office network.
  ## Decision Outcome
  Pipelines run on a Jenkins server that we host. Someone has to patch plugins.
docs/adr/0031-kotlin.md: |
  ---
  status: "accepted"
  date: 2024-09-02
  ---
  # Build the driver app in Kotlin
  ## Context and Problem Statement
  All handhelds are Android, and scanning through the bridge took 600 ms.
  ## Decision Outcome
  The driver app is native Android, written in Kotlin.
  ### Consequences
  Contractors with iPhones borrow a handheld.
docs/adr/0032-offline.md: |
  # 32. Let drivers work offline
  Date: 2024-10-09
  ## Status
  Accepted
  ## Context
  Rural rounds lose signal for an hour at a time.
  ## Decision
  The handheld queues scans and signatures locally and uploads them in order.
  ## Consequences
  The server accepts late events.
docs/adr/0033-slo.md: |
  # Page on error budgets
  * Status: accepted
  * Date: 2024-11-16
  ## Context and Problem Statement
  On-call was woken by CPU alerts that harmed nobody.
  ## Decision Outcome
  Only a fast burn of a service's error budget pages a person.
  ### Negative Consequences
  * Each service needs a stated objective.
docs/adr/0034-backups.md: |
  # Restore a backup every month
  - Status: accepted
  - Date: 2024-11-23
  - Tags: backups
  ## Context and Problem Statement
  A backup turned out to be empty when it was needed.
  ## Decision Outcome
  Each database is restored to a scratch cluster monthly and its row counts checked. It costs a few hours of compute.
docs/adr/0035-region.md: |
  ---
  status: "accepted"
  date: 2024-12-03
  ---
  # Keep personal data in the EU
  ## Context and Problem Statement
  Merchant contracts promise European processing.
  ## Decision Outcome
  Names, addresses and phone numbers are stored and processed only in EU regions, by us and by vendors.
  ### Consequences
  Some vendors are ruled out.
docs/adr/0036-rate-limits.md: |
  # 36. Limit API traffic for each merchant
  Date: 2025-01-10
  ## Status
  Accepted
  ## Context
  One bulk import starved every other shop.
  ## Decision
  The edge applies a token bucket for each merchant and answers 429 with Retry-After.
  ## Consequences
  Large merchants negotiate a quota.
docs/adr/0037-translations.md: |
  # Keep customer wording in ICU messages
  * Status: accepted
  * Date: 2025-01-17
  ## Context and Problem Statement
  Concatenated strings produced wrong plurals in Polish.
  ## Decision Outcome
  Customer-facing text is an ICU message in the shared catalogue.
  ### Negative Consequences
  * Translators need context notes.
docs/adr/0038-accessibility.md: |
  # Meet WCAG AA on the tracking page
  - Status: accepted
  - Date: 2025-02-24
  - Tags: accessibility
  ## Context and Problem Statement
  Screen-reader users could not reschedule a delivery.
  ## Decision Outcome
  Public pages meet WCAG 2.2 AA, checked in the build and yearly by hand. The map needs a text alternative.
docs/adr/0039-mesh.md: |
  ---
  status: "proposed"
  date: 2025-03-04
  ---
  # Adopt a service mesh
  ## Context and Problem Statement
  Retries and TLS are configured differently in each service.
  ## Decision Outcome
  Sidecars would handle traffic between services.
  ### Consequences
  A four-person platform team would have to run it.
docs/adr/0040-customs.md: |
  # 40. File customs declarations through a broker
  Date: 2025-03-11
  ## Status
  Accepted
  ## Context
  Tariff rules change weekly.
  ## Decision
  Cross-border declarations go through one broker's API.
  ## Consequences
  We pay a fee for each declaration.
docs/adr/0041-invoices.md: |
  # Never edit an issued invoice
  * Status: accepted
  * Date: 2025-04-18
  ## Context and Problem Statement
  Auditors found totals that differed from what merchants had received.
  ## Decision Outcome
  An issued invoice is immutable, and corrections are credit notes.
  ### Negative Consequences
  * Small mistakes make two documents.
docs/adr/0042-weights.md: |
  # Bill on the depot's measured weight
  - Status: accepted
  - Date: 2025-05-25
  - Tags: weights
  ## Context and Problem Statement
  Declared weights were 12% low on average.
  ## Decision Outcome
  The sorter's scale and dimensioner set the billable weight. Merchants need a way to dispute it.
docs/adr/0043-lockers.md: |
  ---
  status: "accepted"
  date: 2025-05-05
  ---
  # Open lockers with single-use codes
  ## Context and Problem Statement
  A shared code let a neighbour take a parcel.
  ## Decision Outcome
  Each compartment opens with a six-digit code that works once and expires after seven days.
  ### Consequences
  Lockers need a fresh code list when offline.
docs/adr/0044-containers.md: |
  # 44. Deploy containers on managed Kubernetes
  Date: 2025-06-12
  ## Status
  Accepted
  ## Context
  Hand-built virtual machines took a day to replace.
  ## Decision
  Services ship as container images to a managed cluster.
  ## Consequences
  Teams write health probes.
docs/adr/0045-vault.md: |
  # Fetch credentials from the vault at start
  * Status: accepted
  * Date: 2025-07-19
  ## Context and Problem Statement
  A database password was found in a wiki.
  ## Decision Outcome
  Services get their credentials from the vault by workload identity.
  ### Negative Consequences
  * Local development uses a separate set.
docs/adr/0046-protobuf.md: |
  # Define event schemas in Protobuf
  - Status: accepted
  - Date: 2025-07-26
  - Tags: protobuf
  ## Context and Problem Statement
  A renamed JSON field silently broke billing.
  ## Decision Outcome
  Events have registered Protobuf schemas, checked for backward compatibility. Field numbers are never reused.
docs/adr/0047-driver-location.md: |
  ---
  status: "accepted"
  date: 2025-08-06
  ---
  # Show a van's position only near the stop
  ## Context and Problem Statement
  The works council objected to continuous tracking of drivers.
  ## Decision Outcome
  Recipients see the van on a map only for the last five stops, and positions are deleted after 24 hours.
  ### Consequences
  Earlier estimates are a time window.
docs/adr/0048-pagination.md: |
  # 48. Paginate lists with cursors
  Date: 2025-09-13
  ## Status
  Accepted
  ## Context
  Offsets skipped shipments that were created during an export.
  ## Decision
  List endpoints return an opaque cursor.
  ## Consequences
  Clients cannot jump to a page.
docs/adr/0049-ledger-chain.md: |
  # Record custody on a blockchain
  * Status: rejected
  * Date: 2025-09-20
  ## Context and Problem Statement
  A partner proposed a shared ledger for handovers.
  ## Decision Outcome
  Handovers between carriers would be written to a consortium chain.
  ### Negative Consequences
  * Signed receipts give the same proof for less.
docs/adr/0050-test-data.md: |
  # Use synthetic data outside production
  - Status: accepted
  - Date: 2025-10-27
  - Tags: test-data
  ## Context and Problem Statement
  A staging job once emailed real customers.
  ## Decision Outcome
  Staging and development hold generated data only. Rare address formats have to be modelled by hand.
