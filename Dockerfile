ARG GO_IMAGE=docker.io/library/golang:1.26
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -ldflags='-s -w' -o /pkgvar-controller ./cmd/pkgvar-controller

# The controller talks only to the API server, whose certificate Kubernetes mounts.
FROM scratch
COPY --from=build /pkgvar-controller /pkgvar-controller
USER 65532:65532
ENTRYPOINT ["/pkgvar-controller"]
