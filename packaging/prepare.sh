#!/usr/bin/env bash
# Writes to build/ what a release ships beside the program.
set -euo pipefail
rm -rf build/licences build/aliases

# The licences of all that the program links, which ask to go wherever it does.
format='{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{context.GOROOT}}{{end}}'
systems="linux darwin windows"
[ -z "${ONLY_LINUX_AMD64:-}" ] || systems=linux
for os in $systems; do GOOS=$os go list -deps -f "$format" ./cmd/weatherwake; done | sort -u | while read -r module dir; do
	mkdir -p "build/licences/$module"
	find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) ! -name '*.go' \
		-exec install -m 644 {} "build/licences/$module" \;
done

# The program's other names. A zip file has no links, so Windows gets scripts.
mkdir -p build/aliases/{linux,darwin,windows}
for alias in mcp:serve worker:worker receiver:receiver; do
	name=weatherwake-${alias%:*}
	ln -s weatherwake "build/aliases/linux/$name"
	ln -s weatherwake "build/aliases/darwin/$name"
	printf '@"%%~dp0weatherwake.exe" %s %%*\r\n' "${alias#*:}" >"build/aliases/windows/$name.cmd"
done
