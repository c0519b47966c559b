// Release builds the release archives and their checksums. Run it from the top
// of a git clone:
//
//	go run ./internal/harness/release
//
// The version is the one that Go stamps into the programs: the commit's tag,
// or else a pseudo-version.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the `folder` to write to")
	targets := flag.String("targets", allTargets, "the `platforms` to build for")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("release: unexpected argument %q; it takes -out and -targets", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := release(ctx, *out, *targets)
	stop()
	if err != nil {
		log.Fatal("release: ", err)
	}
}

func release(ctx context.Context, out, list string) error {
	targets, err := parseTargets(list)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, t := range targets {
		name, archive, err := t.build(ctx)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), sums, 0o644)
}

func parseTargets(list string) ([]target, error) {
	var targets []target
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		if name = strings.TrimSpace(name); !slices.Contains(strings.Split(allTargets, ","), name) {
			return nil, fmt.Errorf("-targets names %q; it may list %s", name, allTargets)
		}
		goos, goarch, _ := strings.Cut(name, "/")
		targets = append(targets, target{goos, goarch})
	}
	return targets, nil
}
