package cli

import "runtime/debug"

// Release is the version of both commands.
const Release = "0.2.0"

// buildVersion returns Release, with the commit if the build recorded one.
func buildVersion() string {
	const shortHash = 7
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" && len(setting.Value) >= shortHash {
				return Release + " (" + setting.Value[:shortHash] + ")"
			}
		}
	}
	return Release
}
