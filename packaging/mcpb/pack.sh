#!/usr/bin/env bash
# Usage: pack.sh PROGRAM VERSION OS ARCH
# Packs a built program as a bundle that an MCP client installs in one step.
set -euo pipefail
program=$1 version=$2 os=$3 arch=$4
out=$PWD/dist/weatherwake-mcp_v${version}_${os}_$arch.mcpb
bundle=$(mktemp -d)
trap 'rm -rf "$bundle"' EXIT

mkdir "$bundle/server"
cp "$program" "$bundle/server"
cp -R LICENSE NOTICE build/licences "$bundle"
jq --arg version "$version" --arg platform "${os/windows/win32}" --arg entry "server/$(basename "$program")" '
	.version = $version
	| .compatibility.platforms = [$platform]
	| .server.entry_point = $entry
	| .server.mcp_config.command = "${__dirname}/" + $entry
' packaging/mcpb/manifest.json >"$bundle/manifest.json"
cd "$bundle" && zip -qrX "$out" .
