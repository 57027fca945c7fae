# A review of each merge request, on its preview. Set UIDEBUG_TOKEN as a masked variable of the project.
ui:
  image:
    # The web worker's image, which has the shell that GitLab needs.
    name: registry.example.test/uidebug-worker-web
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  script:
    - >
      uidebug run "https://pr-$CI_MERGE_REQUEST_IID.preview.example.test"
      --server https://uidebug.example.test/mcp/shop --lane "mr-$CI_MERGE_REQUEST_IID"
      --wait-for 120s --base https://main.preview.example.test --out uidebug-out
  artifacts:
    when: always
    paths: [uidebug-out]
    reports:
      junit: uidebug-out/junit.xml
