// Weatherwake parks conditions on the weather, and sends a signed webhook when
// the forecast meets them. Run it with --help for its commands.
package main

import (
	"os"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
)

func main() { os.Exit(cli.Main("")) }
