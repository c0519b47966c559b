package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
)

// server is a place in a PostgreSQL database of its own.
type server struct {
	admin, pool *pgxpool.Pool
	name, url   string
	wakes       *postgres.Store
}

func openServer(ctx context.Context, adminURL string) (_ place, err error) {
	s := &server{name: "weatherwake_bench_" + strings.ToLower(rand.Text())}
	if s.admin, err = pgxpool.New(ctx, adminURL); err != nil {
		return nil, err
	}
	if err := s.open(ctx, adminURL); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *server) open(ctx context.Context, adminURL string) error {
	u, err := url.Parse(adminURL)
	if err != nil || u.Scheme == "" {
		return fmt.Errorf("%s must be a postgres:// URL", postgresSetting)
	}
	u.Path = "/" + s.name
	s.url = u.String()
	if _, err := s.admin.Exec(ctx, "CREATE DATABASE "+s.name); err != nil {
		return err
	}
	if s.pool, err = pgxpool.New(ctx, s.url); err != nil {
		return err
	}
	var durable bool
	err = s.pool.QueryRow(ctx, `SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'`).Scan(&durable)
	if err != nil {
		return err
	}
	if !durable {
		fmt.Fprintln(os.Stderr, "this server's commits are not durable: turn on fsync and synchronous_commit for figures that count")
	}
	return nil
}

func (s *server) close() {
	if s.pool != nil {
		s.pool.Close()
	}
	if _, err := s.admin.Exec(context.Background(), "DROP DATABASE IF EXISTS "+s.name+" WITH (FORCE)"); err != nil {
		fmt.Fprintf(os.Stderr, "could not drop the database %s: %v\n", s.name, err)
	}
	s.admin.Close()
}

func (s *server) address() string { return s.url }

func (s *server) store() store.Store {
	if s.wakes == nil {
		s.wakes = must(postgres.Open(context.Background(), postgres.Config{Pool: s.pool}))
	}
	return s.wakes
}

func (s *server) setting() string { return "WEATHERWAKE_DATABASE_URL=" + s.url }

func (s *server) vacuum(ctx context.Context) error { return errorOf(s.pool.Exec(ctx, "VACUUM")) }

func (s *server) inTx(ctx context.Context, fill func(store.Store) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return fill(s.wakes.InTx(tx)) })
}

func (s *server) river(ctx context.Context) (queue, error) {
	q, err := newQueue(ctx, riverpgxv5.New(s.pool))
	// River's plans follow the statistics, so it is given fresh ones.
	q.filled = func(ctx context.Context) error { return errorOf(s.pool.Exec(ctx, "VACUUM ANALYZE river_job")) }
	return q, err
}

func (s *server) bare(ctx context.Context, rows int) (bareTable, error) {
	_, err := s.pool.Exec(ctx, `CREATE TABLE bare (n bigint GENERATED ALWAYS AS IDENTITY (MINVALUE 0 START 0) PRIMARY KEY, body bytea)`)
	if err == nil {
		_, err = s.pool.Exec(ctx, `INSERT INTO bare (body) SELECT $2 FROM generate_series(1, $1)`, rows, newBody())
	}
	return bareTable{
		insert: func(ctx context.Context, body []byte) error {
			return errorOf(s.pool.Exec(ctx, `INSERT INTO bare (body) VALUES ($1)`, body))
		},
		update: func(ctx context.Context, first, end int, body []byte) (int64, error) {
			tag, err := s.pool.Exec(ctx, `UPDATE bare SET body = $1 WHERE n >= $2 AND n < $3`, body, first, end)
			return tag.RowsAffected(), err
		},
	}, err
}

func (s *server) size(ctx context.Context) (bytes int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT pg_database_size(current_database())`).Scan(&bytes)
	return bytes, err
}
