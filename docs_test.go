package weatherwake_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/internal/version"
)

func pages(t *testing.T) map[string]string { return testenv.Manual(t, testenv.Checkout(t)) }

func TestLinksLeadSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^a-z0-9_ \n#-]`)
	texts := testenv.Read(t, testenv.Checkout(t), "*.md", "docs/*.md", "examples/*/README.md")
	for page, text := range texts {
		if name, ok := strings.CutPrefix(page, "docs/"); ok && !strings.Contains(texts["README.md"], "(docs/"+name+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if m[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), m[1]))
			}
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(texts[target]), ""), " ", "-")
			if _, err := os.Stat(target); err != nil || m[2] != "" && !strings.Contains(headings, "#-"+m[2]+"\n") {
				t.Errorf("%s links to %s", page, m[0])
			}
		}
	}
}

// What the snippets take for granted.
const snippetPrelude = `
var (
	ctx context.Context; engine *wake.Engine; mux *http.ServeMux; s *server.MCPServer; svc *lookup.Service
	onEvent func(context.Context, webhook.Message) error
	pool *pgxpool.Pool; wakes *postgres.Store; id string; day time.Time; customerOf func(*http.Request) (string, error)
	requireStaff func(http.Handler) http.Handler
	openEmptyStore func(*testing.T) store.Store
	mine struct{ New func(baseURL, key string) (forecast.Source, error) }
	goodDay http.Handler; answerWith func(time.Time, []rule.Hour) http.Handler; db store.Store; client *forecast.Client; now time.Time; site forecast.Site
)
`

func snippetFile(page, code string) string {
	imports := []string{`"context"; "net/http"; "os"; "testing"; "time"; "github.com/mark3labs/mcp-go/server"
		"github.com/jackc/pgx/v5"; "github.com/jackc/pgx/v5/pgxpool"`}
	sqlite := "store/sqlite"
	if strings.Contains(code, "webhook/resume/sqlite") {
		sqlite = "webhook/resume/sqlite"
	}
	for pkg := range strings.FieldsSeq(sqlite + ` forecast forecast/forecastmcp forecast/lookup forecast/metar forecast/nws forecast/sourcetest
		rule store store/postgres store/storetest wake wake/statuspage wake/wakehttp wake/wakemcp wake/waketest webhook webhook/resume webhook/target`) {
		imports = append(imports, fmt.Sprintf("%q", version.Module+"/"+pkg))
	}
	if !strings.HasPrefix(code, "func ") && !strings.HasPrefix(code, "var (") {
		code = "func _() error {\n" + code + "return nil\n}"
	}
	return fmt.Sprintf("package snippets\nimport (%s)\n//line %s:1\n%s\n", strings.Join(imports, "; "), page, code)
}

// overlay returns the flag by which the go command sees files with other
// contents, or not at all if the content is empty.
func overlay(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for path, content := range files {
		path = filepath.Join(testenv.Root(t), path)
		replace[path] = ""
		if content != "" {
			replace[path] = write(fmt.Sprint(len(replace), ".go"), []byte(content))
		}
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		t.Fatal(err)
	}
	return "-overlay=" + write("overlay.json", data)
}

// snippetErrors compiles the Go snippets of some pages. Snippets leave out imports
// and error checks, so what is unused is forgiven.
func snippetErrors(t *testing.T, pages map[string]string) (errs []string) {
	t.Helper()
	files := map[string]string{}
	add := func(page, code string) {
		files[fmt.Sprintf("internal/snippets/snippet%d.go", len(files))] = snippetFile(page, code)
	}
	add("prelude", snippetPrelude[1:])
	add("planted", "wake.NoSuchThing()\n")
	for page, text := range pages {
		for _, m := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			add(page, m[1])
		}
	}
	out, _ := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-e", overlay(t, files), "./internal/snippets").CombinedOutput()
	if !strings.Contains(string(out), "NoSuchThing") {
		t.Fatalf("the planted fault went unnoticed:\n%s", out)
	}
	for line := range strings.Lines(string(out)) {
		if !strings.HasPrefix(line, "#") && !strings.Contains(line, "not used") && !strings.Contains(line, "NoSuchThing") {
			errs = append(errs, line)
		}
	}
	return errs
}

func TestGoSnippetsCompile(t *testing.T) {
	for _, err := range snippetErrors(t, pages(t)) {
		t.Error(err)
	}
}
