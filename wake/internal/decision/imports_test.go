package decision_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Decisions stay pure only while they cannot reach a store, a client, a clock,
// a lock or a logger.
func TestDecisionsCanReachNoIO(t *testing.T) {
	const module = "github.com/weatherwake/weatherwake"
	allowed := []string{
		"cmp", "errors", "fmt", "iter", "math", "regexp", "slices", "strings", "time",
		module + "/cadence", module + "/internal/timeutil", module + "/rule", module + "/wake/spec", module + "/webhook",
	}
	forbidden := map[string][]string{
		"time": {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "LoadLocation", "Local"},
		"fmt":  {"Print", "Printf", "Println"},
	}
	names, _ := filepath.Glob("*.go")
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	if len(names) == 0 {
		t.Fatal("found no source files")
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ImportSpec:
				if !slices.Contains(allowed, strings.Trim(node.Path.Value, `"`)) {
					t.Errorf("%s imports %s", name, node.Path.Value)
				}
			case *ast.SelectorExpr:
				if pkg, ok := node.X.(*ast.Ident); ok && slices.Contains(forbidden[pkg.Name], node.Sel.Name) {
					t.Errorf("%s uses %s.%s", name, pkg.Name, node.Sel.Name)
				}
			case *ast.GoStmt, *ast.ChanType:
				t.Errorf("%s uses a goroutine or a channel", name)
			}
		}
	}
}
