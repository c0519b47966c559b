// Weatherwake-receiver is "weatherwake receiver" as a program of its own.
package main

import (
	"os"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
)

func main() { os.Exit(cli.Main("weatherwake-receiver")) }
