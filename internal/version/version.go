// Package version tells which version of the module is running.
package version

import "runtime/debug"

// Module is the module's path.
const Module = "github.com/weatherwake/weatherwake"

// String returns the version that the Go toolchain stamped into the binary: a
// tag or a pseudo-version, or "devel" if it stamped none.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "devel"
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == Module && m.Version != "" && m.Version != "(devel)" {
			return m.Version
		}
	}
	return "devel"
}
