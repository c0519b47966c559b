package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/forecast/archive"
)

func addArchiveFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "archive", "", "the archive's `folder` of *.jsonl or *.jsonl.gz files")
	_ = cmd.MarkFlagDirname("archive") // the flag exists
}

// progressBar returns a function that draws progress on a terminal, and is nil
// elsewhere, with a function that clears the bar.
func (a *app) progressBar(description string) (progress func(done, total int), clearBar func()) {
	if !isTerminal(a.Stderr) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(a.Stderr), progressbar.OptionSetDescription(description),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	progress = func(done, total int) {
		bar.ChangeMax(total)
		_ = bar.Set(done) // a bar that cannot be drawn is no failure
	}
	return progress, func() { _ = bar.Clear() }
}

func (a *app) openArchive(ctx context.Context, dir string) (*archive.Archive, error) {
	opened, err := archive.Open(ctx, dir)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, badInput(err)
	}
	for _, warning := range opened.Warnings() {
		a.log.Warn(warning.Error())
	}
	return opened, nil
}

// outsideArchive refuses an output that would replace a file of the archive, or
// be read as one.
func outsideArchive(flag, path, dir string) error {
	into, _ := os.Stat(filepath.Dir(path))
	folder, _ := os.Stat(dir) // a missing folder is reported when it is used
	if os.SameFile(into, folder) && strings.Contains(strings.ToLower(filepath.Base(path)), ".jsonl") {
		return badInput(fmt.Errorf("%s: %s would be part of the archive; name a file outside %s", flag, path, dir))
	}
	return nil
}

// replaceFile puts content at path, whole or not at all.
func replaceFile(path string, content io.WriterTo) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name one", path)
	}
	var whole bytes.Buffer
	if _, err := content.WriteTo(&whole); err != nil {
		return err
	}
	return maybe.WriteFile(path, whole.Bytes(), 0o644)
}
