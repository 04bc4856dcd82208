FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags '-s -w' -o /out/ ./cmd/...

FROM debian:bookworm-slim
# Tesseract reads scans without a model, and libheif decodes HEIC photos. The font is for PDFs that don't embed their CJK one.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates fonts-droid-fallback libheif-examples tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home vlmocr \
    && install -d -m 1777 /cache /data
COPY --from=build /out/ /usr/local/bin/
COPY LICENSE /usr/share/doc/vlmocr/
# So that the cache works under docker run --user too.
ENV XDG_CACHE_HOME=/cache
USER vlmocr
WORKDIR /data
ENTRYPOINT ["vlmocr"]
