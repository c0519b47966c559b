package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// unusableTables lists the tables that are missing or that the role may not
// read and write. Given several rights, has_table_privilege would accept any one.
const unusableTables = `SELECT name FROM unnest($2::text[]) name WHERE (
	SELECT bool_and(has_table_privilege(to_regclass($1 || '.' || name), privilege))
	FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege) IS NOT TRUE`

// Verify fails if one of the store's tables is missing, or the role may not
// read and write it. It does not look for damage in the server's files.
func (s *Store) Verify(ctx context.Context) error {
	tables := []string{"wakes", "wake_heads", "wake_tags", "wake_events", "wake_values", "wake_counters"}
	unusable, err := query(ctx, s.db, pgx.RowTo[string], unusableTables, s.db.SQL("{schema}"), tables)
	if err != nil || len(unusable) == 0 {
		return err
	}
	return s.db.Explain(fmt.Errorf("these tables are missing, or the role lacks SELECT, INSERT, UPDATE or DELETE on them: %s", strings.Join(unusable, ", ")))
}
