# Every setting that release 0.2 added.
anthropic_api_key: fifth
vertex_api_key: sixth
google_application_credentials: account.json
google_cloud_project: harbour
google_cloud_location: europe-west4

verify: true
comments: true
math: plain
chunk-tokens: 300
worker-executable: worker.sh
job-limit: 5
job-storage: 2GiB
job-ttl: 10m
