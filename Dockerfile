FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/weatherwake ./cmd/weatherwake \
    && ONLY_LINUX_AMD64=1 packaging/prepare.sh \
    && cp -R LICENSE NOTICE build/licences /image \
    && mkdir /empty

FROM scratch
LABEL io.modelcontextprotocol.server.name="io.github.weatherwake/weatherwake"
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
ENV WEATHERWAKE_DATA_DIR=/data
ENTRYPOINT ["/weatherwake"]
CMD ["worker"]
