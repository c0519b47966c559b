package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/forecast/archive"
)

func addArchiveFlag(cmd *cobra.Command) *string {
	dir := cmd.Flags().String("archive", "", "the archive's `folder` of *.jsonl or *.jsonl.gz files")
	_ = errors.Join(cmd.MarkFlagRequired("archive"), cmd.MarkFlagDirname("archive")) // the flag exists
	return dir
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
