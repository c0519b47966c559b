#!/usr/bin/env bash
# Writes dist/server.json: the MCP registry's entry, with this release's bundles.
set -euo pipefail
version=$(jq -r .version dist/metadata.json)
grep '\.mcpb$' dist/checksums.txt | jq -Rn --arg version "$version" --slurpfile server server.json '
	$server[0]
	| .repository.url as $repository
	| .version = $version
	| .packages = [inputs | split("  ") | {
		registryType: "mcpb",
		identifier: "\($repository)/releases/download/v\($version)/\(.[1])",
		fileSha256: .[0],
		transport: {type: "stdio"}
	}]
' >dist/server.json
