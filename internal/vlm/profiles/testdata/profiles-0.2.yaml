# Every key that release 0.2 added.
profiles:
  local-only:
    match: [my-*]
    providers: [ollama]
  unusable:
    match: [my-chat]
    unsupported: reads no pictures
