version: "2"
linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, unconvert]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/uidebug/uidebug/internal/fixture]
    depguard:
      rules:
        mcp:
          files: ["**/mcp/*.go", "**/internal/client/*.go"]
          deny:
            - {pkg: github.com/uidebug/uidebug/adapters/, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/activities, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/workers, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/internal/session, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/internal/goal, desc: the server only starts and reads runs}
            - {pkg: github.com/uidebug/uidebug/internal/goal/model, desc: the server only starts and reads runs}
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
        rod:
          files: ["$all", "!**/adapters/browser/*.go", "!**/internal/fixture/devtools.go"]
          deny: [{pkg: github.com/go-rod/rod, desc: rod stays in the CDP adapter}]
        temporal-server:
          files: ["$all", "!**/internal/engine/server/*.go"]
          deny: [{pkg: go.temporal.io/server, desc: the server is slow to build and stays in one leaf package}]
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
