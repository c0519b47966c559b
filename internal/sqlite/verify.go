package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Verify reads the whole file, and fails if any part is damaged or any of the
// schema's tables, columns, indexes or triggers is missing.
func (db *DB) Verify(ctx context.Context, schema Schema) error {
	var first string
	if err := db.Read(ctx, Into(&first), `PRAGMA integrity_check(1)`); err != nil {
		return err
	}
	if first != "ok" {
		return db.Explain(fmt.Errorf("%s: %s", damaged, strings.Join(strings.Fields(first), " ")))
	}
	want, err := schema.parts(ctx)
	if err != nil {
		return db.Explain(err)
	}
	var have []string
	if err := db.Read(ctx, AppendTo(&have), listParts); err != nil {
		return err
	}
	for _, part := range want {
		if !slices.Contains(have, part) {
			return db.Explain(errors.New(damaged + ": it lacks the " + part))
		}
	}
	return nil
}

// listParts leaves out a host's virtual tables, whose columns may be unreadable.
const listParts = `SELECT type || ' ' || name FROM sqlite_schema
	UNION ALL SELECT 'column ' || t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
	WHERE t.type = 'table' AND t.rootpage > 0`

// parts names what the schema makes in an empty database.
func (s Schema) parts(ctx context.Context) ([]string, error) {
	model, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer model.Close()
	model.SetMaxOpenConns(1) // each connection would have a database of its own
	if _, err := model.ExecContext(ctx, s.Create); err != nil {
		return nil, err
	}
	rows, err := model.QueryContext(ctx, listParts)
	if err != nil {
		return nil, err
	}
	var parts []string
	err = Each(rows, AppendTo(&parts))
	return parts, err
}
