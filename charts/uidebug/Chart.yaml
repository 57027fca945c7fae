apiVersion: v2
name: uidebug
description: The uidebug team service. It needs a Temporal, and MinIO or S3.
type: application
version: 0.1.0
appVersion: latest
