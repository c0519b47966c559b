package main

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// target is a platform, in Go's names.
type target struct{ os, arch string }

// build returns the target's archive, which holds one folder, and its file name.
func (t target) build(ctx context.Context) (name string, archive []byte, err error) {
	bin, err := os.MkdirTemp("", "weatherwake-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(bin)
	if _, err := t.goCommand(ctx, "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", bin, "./cmd/..."); err != nil {
		return "", nil, err
	}
	programs, err := os.ReadDir(bin)
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(filepath.Join(bin, programs[0].Name()))
	if err != nil {
		return "", nil, err
	}
	if !strings.HasPrefix(info.Main.Version, "v") {
		return "", nil, errors.New("the programs have no version; build from a git clone")
	}

	files, err := t.licences(ctx)
	if err != nil {
		return "", nil, err
	}
	for _, p := range programs {
		files = append(files, file{p.Name(), filepath.Join(bin, p.Name()), 0o755})
	}
	folder := fmt.Sprintf("weatherwake_%s_%s_%s", info.Main.Version, t.os, t.arch)
	if t.os == "windows" {
		archive, err = zipped(folder, files)
		return folder + ".zip", archive, err
	}
	archive, err = tarred(folder, files)
	return folder + ".tar.gz", archive, err
}

var legal = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying)[^.]*(\.md|\.txt)?$`)

// licences lists our licence and those of all that the programs link, which
// ask to go wherever a binary does.
func (t target) licences(ctx context.Context) ([]file, error) {
	const format = `{{with .Module}}{{if .Main}}.{{else}}licences/{{.Path}}{{end}} {{.Dir}}{{else}}licences/go {{context.GOROOT}}{{end}}`
	out, err := t.goCommand(ctx, "list", "-deps", "-f", format, "./cmd/...")
	if err != nil {
		return nil, err
	}
	var files []file
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(out))) {
		folder, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if !e.IsDir() && legal.MatchString(e.Name()) {
				files = append(files, file{folder + "/" + e.Name(), filepath.Join(dir, e.Name()), 0o644})
			}
		}
	}
	return files, nil
}

func (t target) goCommand(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), nil
}
