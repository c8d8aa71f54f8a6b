# Untested: this file has never been built. docs/install.md says what was checked.

FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/rankd ./cmd/rankd \
    && install -d -m 700 /out/data \
    && install -d -m 1777 /out/root/tmp

FROM scratch
COPY --from=build /out/rankd /usr/local/bin/rankd
# For import, export and migrate over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# For their temporary files. Copying the parent keeps the mode.
COPY --from=build /out/root /
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
VOLUME /data
# On any address but loopback, rankd does not start until it is given a password.
ENV RANKD_BIND=0.0.0.0 RANKD_DIR=/data
EXPOSE 6379
ENTRYPOINT ["/usr/local/bin/rankd"]
