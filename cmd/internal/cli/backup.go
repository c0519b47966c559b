package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/store/sqlite"
)

// The files of a data folder.
const (
	storeFile = "weatherwake.db"
	queueFile = "receiver.db"
)

type backup struct {
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy the SQLite store and the receiver's queue, while workers run",
		Long: `Copy the SQLite store and the receiver's queue, while workers run.

DIR becomes a data folder that opens as it is: to restore, point
WEATHERWAKE_DATA_DIR at it. It must not hold an earlier backup. Nothing is migrated.`,
		Example: "  weatherwake backup /srv/backups/2027-03-01",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			done, err := a.backUp(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return show(a, done, func(w io.Writer, b backup) {
				fmt.Fprintf(w, "Copied %s to %s.\n", strings.Join(b.Files, " and "), b.Dir)
			})
		},
	}
}

func (a *app) backUp(ctx context.Context, dir string) (backup, error) {
	done := backup{Dir: dir}
	if a.settings.DatabaseURL != "" {
		return done, badInput(errors.New("WEATHERWAKE_DATABASE_URL is set, so the store is in PostgreSQL; back that up with pg_dump"))
	}
	data, err := a.settings.DataPath("")
	if err != nil {
		return done, err
	}
	// The store goes first: an event that it has as delivered is then in the queue.
	for _, name := range []string{storeFile, queueFile} {
		if exists(filepath.Join(dir, name)) || exists(filepath.Join(dir, name+"-wal")) {
			return done, badInput(fmt.Errorf("%s already holds %s; name a new folder", dir, name))
		}
		if exists(filepath.Join(data, name)) {
			done.Files = append(done.Files, name)
		}
	}
	if done.Files == nil {
		return done, fmt.Errorf("%s holds no store; WEATHERWAKE_DATA_DIR must be what the worker uses", data)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return done, err
	}
	for _, name := range done.Files {
		if err := sqlite.Backup(ctx, filepath.Join(data, name), filepath.Join(dir, name)); err != nil {
			return done, err
		}
	}
	return done, nil
}

// exists is also true if the file cannot be looked at, so that using it tells why.
func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
