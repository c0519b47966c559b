// Weatherwake-mcp is "weatherwake serve" as a program of its own.
package main

import (
	"os"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
)

func main() { os.Exit(cli.Main("weatherwake-mcp")) }
