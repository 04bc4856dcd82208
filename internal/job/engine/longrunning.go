package engine

import "time"

// ProviderPause is a server's ModelOptions.StopFor: how long an exhausted quota or a rejected
// key stops requests to the model. Retrying costs nothing, and the cause may be gone.
const ProviderPause = time.Minute
