# Keeps the log in PostgreSQL, and leaves EventStoreDB out:
#   docker compose -f docker-compose.yml -f docker-compose.postgres.yml up

x-log: &log
  TROUPE_STORE: postgres://troupe:${POSTGRES_PASSWORD:-troupe}@postgres:5432/troupe

services:
  providers:
    environment: *log
    depends_on:
      eventstore: !reset null

  agents:
    environment: *log
    depends_on:
      eventstore: !reset null

  orchestration:
    environment: *log
    depends_on:
      eventstore: !reset null

  knowledge:
    environment: *log
    depends_on:
      eventstore: !reset null

  gateway:
    environment: *log
    depends_on:
      eventstore: !reset null

  eventstore: !reset null

volumes:
  eventstore: !reset null
