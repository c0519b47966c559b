// Weatherwake parks conditions on the weather, and sends a signed webhook when
// the forecast meets them. Run it with --help for its commands.
//
// Through a link named weatherwake-mcp, weatherwake-worker or
// weatherwake-receiver, it is that program.
package main

import (
	"os"
	"path/filepath"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(filepath.Base(os.Args[0]))) }
