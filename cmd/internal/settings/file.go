package settings

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 256 << 10

// ReadFile returns the variables in an env file.
func ReadFile(path string) (map[string]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(f, maxFileBytes+1), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is too large for an env file; the limit is %d KiB", path, maxFileBytes>>10)
	}
	vars, ok := parse(string(data))
	if ok {
		return vars, nil
	}
	// The parser's own error quotes the file, secrets and all.
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		if _, ok := parse(line); !ok {
			break
		}
	}
	return nil, fmt.Errorf("%s, line %d: expected NAME=value, a comment or a blank line", path, number)
}

func parse(text string) (vars map[string]string, ok bool) {
	vars, err := godotenv.Unmarshal(text)
	_, nameless := vars[""]
	return vars, err == nil && !nameless
}
