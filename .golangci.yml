version: "2"
linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, unconvert]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/uidebug/uidebug/internal/fixture]
    depguard:
      rules:
        front-ends:
          files: ["**/mcp/*.go", "**/internal/client/*.go"]
          deny:
            - {pkg: github.com/uidebug/uidebug/adapters/, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/activities, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/workers, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/internal/session, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/internal/goal, desc: the server only starts and reads runs}
        workflows:
          files: ["**/workflows/*.go"]
          list-mode: strict
          allow: [errors, fmt, strings, time, go.temporal.io/sdk, github.com/uidebug/uidebug/internal/run, github.com/uidebug/uidebug/internal/record/finding]
        lower-layers:
          files: ["**/internal/**/*.go", "**/adapters/**/*.go", "**/activities/*.go"]
          deny:
            - {pkg: github.com/uidebug/uidebug/mcp, desc: imports point down}
            - {pkg: github.com/uidebug/uidebug/workers, desc: imports point down}
            - {pkg: github.com/uidebug/uidebug/workflows, desc: imports point down}
            - {pkg: github.com/uidebug/uidebug/activities, desc: imports point down}
        adapters:
          files: ["**/adapters/**/*.go", "**/adapters/*.go", "!$test", "!**/adapters/adaptertest/*.go"]
          list-mode: lax
          allow:
            - github.com/uidebug/uidebug/internal/atomicfile
            - github.com/uidebug/uidebug/internal/awake
            - github.com/uidebug/uidebug/internal/textfmt
            - github.com/uidebug/uidebug/internal/urls
          deny: [{pkg: github.com/uidebug/uidebug/internal, desc: an adapter knows only the contract}]
        shared-by-browsers:
          files: ["**/adapters/web/*.go", "!$test"]
          deny:
            - {pkg: github.com/uidebug/uidebug/adapters/web/cdp, desc: a delegate imports what is shared and never the reverse}
        session:
          files: ["**/internal/session/**/*.go", "**/internal/session/*.go", "!$test"]
          deny:
            - {pkg: github.com/uidebug/uidebug/internal/audit$, desc: a session knows no mode}
            - {pkg: github.com/uidebug/uidebug/internal/goal$, desc: a session knows no mode}
            - {pkg: github.com/uidebug/uidebug/internal/explain/verify, desc: a session knows no mode}
        below-session:
          files: ["**/internal/lang/**/*.go", "**/internal/rules/**/*.go", "**/internal/record/**/*.go", "**/internal/secrets/**/*.go", "**/internal/rules/*.go", "!$test"]
          deny:
            - {pkg: github.com/uidebug/uidebug/internal/session, desc: imports point down}
            - {pkg: github.com/uidebug/uidebug/internal/audit, desc: imports point down}
            - {pkg: github.com/uidebug/uidebug/internal/goal, desc: imports point down}
            - {pkg: github.com/uidebug/uidebug/internal/client, desc: imports point down}
        rod:
          files: ["$all", "!**/adapters/web/cdp/*.go", "!**/internal/fixture/devtools.go"]
          deny: [{pkg: github.com/go-rod/rod, desc: only the CDP delegate names CDP}]
        temporal-server:
          files: ["$all", "!**/internal/engine/server/*.go"]
          deny: [{pkg: go.temporal.io/server, desc: the server is slow to build and stays in one leaf package}]
        light-engine:
          deny: [{pkg: go.temporal.io/server/temporal, desc: it links the clients of Kubernetes and two clouds}]
        openai:
          files: ["$all", "!**/internal/goal/model/*.go"]
          deny: [{pkg: github.com/openai/openai-go, desc: openai-go stays in internal/goal/model}]
        minio:
          files: ["$all", "!**/internal/team/store/*.go"]
          deny: [{pkg: github.com/minio/minio-go, desc: minio-go stays in internal/team/store}]
        fixture:
          files: ["!$test", "!**/adapters/adaptertest/*.go", "!**/internal/fixture/phone/*.go"]
          deny: [{pkg: github.com/uidebug/uidebug/internal/fixture, desc: it is for tests}]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    # The WebSocket library owns the response of its Dial.
    rules: [{linters: [bodyclose], source: 'websocket\.Dial'}]
formatters:
  enable: [gofmt]
