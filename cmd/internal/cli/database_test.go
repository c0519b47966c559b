package cli_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDoctorFailsOnEachKindOfDamage(t *testing.T) {
	const pageSize = 4096
	dir := t.TempDir()
	path := filepath.Join(dir, "weatherwake.db")
	s := newShell(t, "WEATHERWAKE_DATA_DIR="+dir, "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address)
	s.expect("register "+lift+"--key k", 0)
	s.expect("doctor --offline", 0)
	healthy, err := os.ReadFile(path)
	noError(t, err)

	query := func(sqlText string, into ...any) {
		db, err := sql.Open("sqlite", path)
		noError(t, err)
		defer db.Close()
		if len(into) > 0 {
			noError(t, db.QueryRow(sqlText).Scan(into...))
			return
		}
		_, err = db.Exec(sqlText)
		noError(t, err)
	}
	rewrite := func(change func(file []byte) []byte) func() {
		return func() { noError(t, os.WriteFile(path, change(bytes.Clone(healthy)), 0o600)) }
	}
	overwritePage := func(name string, with byte) func() {
		var page int
		query(`SELECT rootpage FROM sqlite_schema WHERE name = 'weatherwake_store_`+name+`'`, &page)
		return rewrite(func(file []byte) []byte {
			copy(file[(page-1)*pageSize:], bytes.Repeat([]byte{with}, pageSize))
			return file
		})
	}
	edit := func(sqlText string) func() { return func() { query(sqlText) } }

	for name, damage := range map[string]func(){
		"a zeroed header":               rewrite(func(file []byte) []byte { clear(file[:100]); return file }),
		"half the file gone":            rewrite(func(file []byte) []byte { return file[:len(file)/2] }),
		"the last page gone":            rewrite(func(file []byte) []byte { return file[:len(file)-pageSize] }),
		"an index that names no row":    rewrite(func(file []byte) []byte { return bytes.Replace(file, []byte("pendingwk_"), []byte("pendingxk_"), 1) }),
		"a zeroed page of wakes":        overwritePage("wakes", 0),
		"a zeroed index of due wakes":   overwritePage("wakes_due", 0),
		"a garbled index of due events": overwritePage("events_due", 0xa5),
		"a zeroed page of event bodies": overwritePage("event_bodies", 0),
		"a dropped table":               edit(`DROP TABLE weatherwake_store_event_bodies`),
		"a dropped index":               edit(`DROP INDEX weatherwake_store_wakes_due`),
		"a dropped column":              edit(`ALTER TABLE weatherwake_store_events DROP history`),
		"a garbled record":              edit(`UPDATE weatherwake_store_wakes SET body = substr(body, 1, 9)`),
		"tables of a newer version":     edit(`UPDATE weatherwake_migrations SET version = 99`),
	} {
		t.Run(name, func(t *testing.T) {
			noError(t, os.WriteFile(path, healthy, 0o600))
			damage()
			(&shell{T: t, env: s.env, clock: s.clock}).expect("doctor --offline", 1, "fail store")
		})
	}
}

func TestNotReadyOnceTheDataFolderIsDeleted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	url := newShell(t, "WEATHERWAKE_DATA_DIR="+dir).serve("serve --http 127.0.0.1:0")
	status := func(method, path, body string) int {
		code, _ := request(t, method, url+path, body)
		return code
	}
	const spec = `{"location":{"latitude":35.78,"longitude":-78.64},"rules":["wind_gust_kmh < 30"],"source":"synthetic"}`
	if ready, created := status("GET", "/readyz", ""), status("POST", "/v1/wakes", spec); ready != 200 || created != 201 {
		t.Fatalf("before: /readyz %d and registering %d, want 200 and 201", ready, created)
	}
	noError(t, os.RemoveAll(dir))
	if ready, created := status("GET", "/readyz", ""), status("POST", "/v1/wakes", spec); ready != 503 || created < 500 {
		t.Errorf("after: /readyz %d and registering %d, want 503 and a failure", ready, created)
	}
}

func TestARoleConfinedToOneSchema(t *testing.T) {
	admin, schema := postgrestest.New(t)
	url := postgrestest.RoleURL(t, admin, "CREATE SCHEMA "+schema+"; GRANT USAGE, CREATE ON SCHEMA "+schema+" TO %s")
	database := "WEATHERWAKE_DATABASE_URL=" + postgrestest.WithParameter(t, url, "pgbouncer", "true")
	newShell(t, database).expect("list", 1, "WEATHERWAKE_DATABASE_SCHEMA")

	s := newShell(t, database, "WEATHERWAKE_DATABASE_SCHEMA="+schema, "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address)
	s.expect("migrate --sql-from 4", 2, "must be from 0 to 3")
	s.expect("migrate --sql-from 1", 0, `ALTER TABLE "`+schema+`".wakes`)
	s.expect("migrate", 0, "schema "+schema+" is up to date")
	s.expect("register "+lift, 0)
	s.expect("doctor --offline", 0, "ok store")
	var components int
	noError(t, admin.QueryRow(t.Context(), "SELECT count(*) FROM "+schema+".weatherwake_migrations").Scan(&components))
	if components != 2 {
		t.Errorf("%d components are in the schema, want the store and the queue", components)
	}
}
