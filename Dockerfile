# The server, with nothing else that it does not need.
FROM rust:1.100-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin gridcade

FROM debian:bookworm-slim
# Roots for rediss://, and time zones for the leaderboards' days and weeks.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o 10001 -g 10001 /data
COPY --from=build /source/target/release/gridcade /usr/local/bin/
USER 10001:10001
ENV GRIDCADE_LISTEN=0.0.0.0:8080
ENV GRIDCADE_STORE=/data/gridcade.db
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["gridcade", "health"]
ENTRYPOINT ["gridcade"]
