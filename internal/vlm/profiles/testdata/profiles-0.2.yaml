# Every key that release 0.2 added.
profiles:
  local-only:
    match: [my-*]
    providers: [ollama]
    image: {server_max_pixels: 1000000}
  unusable:
    match: [my-chat]
    unsupported: reads no pictures
