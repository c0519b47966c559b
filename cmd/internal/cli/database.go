package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/sqlite"
)

// openStore opens the store that the settings select, and tells where it is.
func (a *app) openStore(ctx context.Context) (db store.Store, where string, err error) {
	if a.settings.DatabaseURL != "" {
		pool, where, err := a.openPool(ctx)
		if err != nil {
			return nil, "", err
		}
		db, err = postgres.Open(ctx, postgres.Config{Pool: pool, Schema: a.settings.DatabaseSchema})
		return db, where, nameSchemaSetting(err)
	}
	path, err := a.settings.DataPath(storeFile)
	if err != nil {
		return nil, "", err
	}
	file, err := sqlite.Open(ctx, path)
	if err != nil {
		return nil, "", err
	}
	a.onClose(func() { _ = file.Close() }) // every commit is already durable
	if old := file.MigratedFrom(); old != "" {
		fmt.Fprintf(a.Stderr, "Migrated %s, which older releases can no longer open. A copy from before is in %s.\n", path, old)
	}
	return file, path, nil
}

// nameSchemaSetting adds the programs' own remedies to a refusal of rights.
func nameSchemaSetting(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "42501" {
		return fmt.Errorf("%w; WEATHERWAKE_DATABASE_SCHEMA chooses the schema, and 'weatherwake migrate' migrates", err)
	}
	return err
}

func (a *app) openPool(ctx context.Context) (pool *pgxpool.Pool, where string, err error) {
	cfg, err := pgxpool.ParseConfig(a.settings.DatabaseURL)
	if err != nil { // which may quote the password
		return nil, "", badInput(errors.New("WEATHERWAKE_DATABASE_URL must look like postgres://user:password@host:5432/database, " +
			"with special characters percent-encoded"))
	}
	conn := cfg.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 10*time.Second)
	delete(conn.RuntimeParams, "pgbouncer") // a hint for other clients; the store finds out by itself

	// An idle connection that has gone silent is replaced within a call's time limit.
	cfg.PingTimeout = cmp.Or(cfg.PingTimeout, time.Second)
	cfg.BeforeClose = func(c *pgx.Conn) {
		if c.IsClosed() {
			c.PgConn().Conn().Close() // or the pool would wait for the server's goodbye
		}
	}
	if pool, err = pgxpool.NewWithConfig(ctx, cfg); err != nil {
		return nil, "", err
	}
	a.onClose(pool.Close)
	where = "postgres://" + net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))) + "/" + conn.Database
	if schema := a.settings.DatabaseSchema; schema != "" {
		where += ", schema " + schema
	}
	return pool, where, nil
}

type migration struct {
	Store string `json:"store,omitempty"` // that is now up to date
	SQL   string `json:"sql,omitempty"`
}

func (a *app) migrateCommand() *cobra.Command {
	var from int
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the tables up to date, or print the SQL that would",
		Long: `Bring the tables up to date, or print the SQL that would.

Every command migrates the tables that it opens. Run this one first, with a role
that may alter tables, if the others run with a role that may not. On PostgreSQL
it migrates the receiver's queue too.`,
		Example: "  weatherwake migrate\n  weatherwake migrate --sql-from 1 | psql --single-transaction",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var m migration
			if cmd.Flags().Changed("sql-from") {
				m.SQL, err = a.migrationSQL(from)
			} else {
				m.Store, err = a.migrate(cmd.Context())
			}
			if err != nil {
				return err
			}
			return show(a, m, printMigration)
		},
	}
	cmd.Flags().IntVar(&from, "sql-from", 0, "change nothing, and print the PostgreSQL store's SQL from this `version`; "+
		"0 is an empty schema")
	return cmd
}

func (a *app) migrate(ctx context.Context) (where string, err error) {
	if _, where, err = a.openStore(ctx); err == nil && a.settings.DatabaseURL != "" {
		_, err = a.openQueue(ctx)
	}
	return where, err
}

func (a *app) migrationSQL(from int) (string, error) {
	scripts, err := postgres.Migrations(a.settings.DatabaseSchema)
	if err == nil && (from < 0 || from > len(scripts)) {
		err = fmt.Errorf("--sql-from is %d; it must be from 0 to %d", from, len(scripts))
	}
	if err != nil {
		return "", badInput(err)
	}
	return strings.Join(scripts[from:], "\n"), nil
}

func printMigration(w io.Writer, m migration) {
	if m.Store != "" {
		fmt.Fprintf(w, "%s is up to date.\n", m.Store)
	}
	fmt.Fprint(w, m.SQL)
}
