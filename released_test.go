//go:build integration

package weatherwake_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// These tests hold today's code to what each release's manual and examples show.
// The releases' commands are tried in cmd/internal/cli.

func eachRelease(t *testing.T, test func(*testing.T, fs.FS)) {
	for _, commit := range testenv.Releases() {
		t.Run(commit, func(t *testing.T) { test(t, testenv.Released(t, commit)) })
	}
}

var missingName = regexp.MustCompile(`undefined: (?:\w+\.)?(\w+)|\.(\w+) undefined|unknown field (\w+)`)

// announced reports whether a compiler's error is about a name that has an upgrade step.
func announced(t *testing.T, compilerError string) bool {
	m := missingName.FindStringSubmatch(compilerError)
	return m != nil && testenv.Breaks(t)[m[1]+m[2]+m[3]]
}

func TestReleasedSnippetsCompile(t *testing.T) {
	eachRelease(t, func(t *testing.T, release fs.FS) {
		for _, err := range snippetErrors(t, testenv.Manual(t, release)) {
			if !announced(t, err) {
				t.Error(err)
			}
		}
	})
}

// Each example's released files stand in for today's, and its own tests run.
func TestReleasedExamplesRun(t *testing.T) {
	eachRelease(t, func(t *testing.T, release fs.FS) {
		files, folders := testenv.Read(t, release, "examples/*/*.go"), map[string]bool{}
		for file := range files {
			folders[path.Dir(file)] = true
		}
		for file := range testenv.Read(t, testenv.Checkout(t), "examples/*/*.go") {
			if _, released := files[file]; !released {
				files[file] = ""
			}
		}
		flag := overlay(t, files)
		for folder := range folders {
			out, err := exec.CommandContext(t.Context(), "go", "test", "-C", folder, "-vet=off", flag, ".").CombinedOutput()
			if err != nil && !onlyAnnouncedErrors(t, string(out)) {
				t.Errorf("%s: %v\n%s", folder, err, out)
			}
		}
		out, err := exec.CommandContext(t.Context(), "go", "run", flag, "./examples/embed").CombinedOutput()
		if err != nil || !strings.Contains(string(out), `wake.met: plan {"job":42}`) {
			t.Errorf("examples/embed: %v\n%s", err, out)
		}
	})
}

func onlyAnnouncedErrors(t *testing.T, output string) bool {
	errs := regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: .*`).FindAllString(output, -1)
	for _, err := range errs {
		if !announced(t, err) {
			return false
		}
	}
	return len(errs) > 0
}

// The prose names more than the snippets do, as in `Config.StopGrace` or `wake.Hooks`.
func TestReleasedNamesExist(t *testing.T) {
	declared, breaks := declaredNames(t), testenv.Breaks(t)
	mention := regexp.MustCompile("`\\*?(\\w+)\\.([A-Z]\\w*[a-z]\\w*)")
	eachRelease(t, func(t *testing.T, release fs.FS) {
		manual, checked := testenv.Manual(t, release), 0
		delete(manual, "docs/architecture.md") // which is about the inside
		for page, text := range manual {
			for _, m := range mention.FindAllStringSubmatch(text, -1) {
				members, ours := declared[m[1]]
				if !ours {
					continue
				}
				checked++
				if !members[m[2]] && !breaks[m[2]] {
					t.Errorf("%s shows %s.%s, which is gone with no upgrade step", page, m[1], m[2])
				}
			}
		}
		if checked < 20 {
			t.Errorf("only %d names were checked", checked)
		}
	})
}

// declaredNames returns the members of each package and of each type, by its bare name.
func declaredNames(t *testing.T) map[string]map[string]bool {
	declared := map[string]map[string]bool{}
	declare := func(parent string, names ...*ast.Ident) {
		if declared[parent] == nil {
			declared[parent] = map[string]bool{}
		}
		for _, name := range names {
			declared[parent][name.Name] = true
		}
	}
	for _, file := range libraryFiles(t) {
		if strings.Contains(filepath.ToSlash(file), "internal/") {
			continue
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(syntax, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Recv == nil {
					declare(syntax.Name.Name, node.Name)
				} else if receiver := strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"); token.IsExported(receiver) {
					declare(receiver, node.Name)
				}
				return false
			case *ast.ValueSpec:
				declare(syntax.Name.Name, node.Names...)
			case *ast.TypeSpec:
				declare(syntax.Name.Name, node.Name)
				for part := range ast.Preorder(node.Type) {
					if field, ok := part.(*ast.Field); ok && node.Name.IsExported() {
						declare(node.Name.Name, field.Names...)
					}
				}
			}
			return true
		})
	}
	return declared
}
