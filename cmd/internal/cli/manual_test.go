package cli_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	invocation = regexp.MustCompile(`(?m)(?:^\s*(?:[A-Z_]+=\S+ )*|\$\(|go run \./cmd/)weatherwake ((?:'[^']*'|"[^"\n]*"|[^'"&|>#)\n])+)`)
)

// invocations returns the arguments of each use of the program in a script.
func invocations(script string) (lines []string) {
	script = strings.NewReplacer("\\\n", " ", "$LAT", "35.7796", "$LNG", "-78.6382").Replace(script)
	for _, m := range invocation.FindAllStringSubmatch(script, -1) {
		lines = append(lines, m[1])
	}
	return lines
}

// TestTheManualsCommands parses every command in the docs and in --help, and
// runs those that end by themselves and need nothing of the reader's own.
func TestTheManualsCommands(t *testing.T) {
	var lines []string
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		examples := invocations(cmd.Example)
		if len(examples) == 0 {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		lines = append(lines, examples...)
	})
	tryCommands(t, append(lines, commandsIn(testenv.Manual(t, testenv.Checkout(t)))...), nil)
}

func commandsIn(manual map[string]string) (lines []string) {
	for _, text := range manual {
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			lines = append(lines, invocations(block[1])...)
		}
	}
	return lines
}

// tryCommands passes over a line that has a flag among breaks which is gone.
func tryCommands(t *testing.T, lines []string, breaks map[string]bool) {
	t.Chdir(testenv.Root(t))
	s, ran := newShell(t, "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address), 0
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	for _, line := range lines {
		cmd, args, err := cli.Commands().Find(words(line))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if gone, ok := errors.AsType[*pflag.NotExistError](err); ok && breaks["--"+gone.GetSpecifiedName()] {
			continue
		}
		if err != nil {
			t.Errorf("weatherwake %s: %v", line, err)
			continue
		}
		if runnable := runnable(cmd, line); runnable != "" {
			s.expect(runnable, 0)
			ran++
		}
	}
	if ran < len(lines)/4 {
		t.Errorf("only %d of %d commands were run", ran, len(lines))
	}
}

// runnable returns a form of the line that can run here, or "".
func runnable(cmd *cobra.Command, line string) string {
	if cmd.Flags().Changed("from") && cmd.Name() == "register" {
		return "" // the sheet is the reader's
	}
	switch cmd.Name() {
	case "register", "list", "secret", "jobs":
		return line
	case "preview":
		return line + " --source synthetic"
	case "wait": // it would block, so only its wake is tried
		return strings.Replace(line, "wait", "register", 1)
	case "worker":
		if cmd.Flags().Changed("once") {
			return line
		}
	case "backtest":
		if strings.Contains(line, "fixtures/") && !cmd.Flags().Changed("per-wake") {
			return line
		}
	}
	return ""
}
