# One file for all images, so that they share one build: docker build -f docker/Dockerfile --target server .
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build OUT=/out/uidebug && mkdir /out/state

# The server starts no program, so it needs only the binary and the certificates that it trusts.
FROM scratch AS server
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/uidebug /usr/local/bin/
COPY --from=build --chown=10001:10001 /out/state /var/lib/uidebug
ENV PATH=/usr/local/bin UIDEBUG_HOME=/var/lib/uidebug
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["uidebug"]
CMD ["serve", "--projects=/etc/uidebug/projects", "--tokens=/etc/uidebug/tokens/tokens", "--listen=:8080"]

FROM ${BASE_IMAGE} AS worker
COPY docker/install /usr/local/sbin/install-packages
RUN install-packages ca-certificates tini ffmpeg fonts-liberation fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
 && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/uidebug uidebug
COPY --from=build /out/uidebug /usr/local/bin/
ENV UIDEBUG_HOME=/var/lib/uidebug
EXPOSE 8081
# tini reaps what a killed browser leaves.
ENTRYPOINT ["tini", "--", "uidebug"]
CMD ["worker", "--projects=/etc/uidebug/projects", "--listen=:8081"]

FROM worker AS worker-web
RUN install-packages chromium firefox-esr
# A container's usual seccomp profile gives Chrome no sandbox, so the container is the boundary.
ENV UIDEBUG_NO_SANDBOX=1
USER 10001:10001

# Build your app's image from this one, with the app and its libraries.
FROM worker AS worker-desktop
RUN install-packages xvfb sway grim dbus at-spi2-core libgtk-3-0 libgtk-4-1 adwaita-icon-theme libqt5widgets5 qtwayland5
ENV UIDEBUG_NO_SANDBOX=1
USER 10001:10001

# The emulator and its system images are under Google's licence, so they are mounted and not built in.
FROM worker AS worker-android
RUN install-packages adb libpulse0 libnss3 libxcomposite1 libxcursor1 libxi6 libxtst6 libxkbfile1 libgl1
COPY docker/start-android /usr/local/bin/
ENV ANDROID_HOME=/opt/android/sdk ANDROID_AVD_HOME=/opt/android/avd
USER 10001:10001
ENTRYPOINT ["tini", "--", "start-android"]
CMD ["worker", "--projects=/etc/uidebug/projects", "--listen=:8081", "--slots=1"]
