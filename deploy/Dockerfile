# From the repository's root: docker build -f deploy/Dockerfile -t rungs .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /out \
    && mkdir /out/store

FROM debian:bookworm-slim
# For an object store that is reached over HTTPS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/rungs /usr/local/bin/
# The terms of the built-in lists' sources and of the crates ask that their notices travel with them.
COPY LICENSE-APACHE LICENSE-MIT LICENSE-THIRD-PARTY /usr/share/doc/rungs/
COPY crates/lists/english/NOTICE /usr/share/doc/rungs/english/
COPY crates/lists/games/NOTICE /usr/share/doc/rungs/games/
COPY crates/lists/french/NOTICE /usr/share/doc/rungs/french/
COPY crates/lists/spanish/NOTICE /usr/share/doc/rungs/spanish/
COPY crates/book/fonts/NOTICE /usr/share/doc/rungs/fonts/
COPY --from=build --chown=65532:65532 /out/store /var/lib/rungs
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# An image cannot set its stop timeout, and Docker's default kills after 10 s.
ENV RUNGS_SHUTDOWN_TIMEOUT=8s
ENV RUNGS_LISTEN=0.0.0.0:50051 \
    RUNGS_METRICS_LISTEN=0.0.0.0:9090 \
    RUNGS_STORE=/var/lib/rungs
EXPOSE 50051 9090
ENTRYPOINT ["rungs"]
CMD ["serve"]
