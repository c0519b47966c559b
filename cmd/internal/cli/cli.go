// Package cli is the command line: flags, wiring and printing. The four
// programs share it.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	_ "time/tzdata" // sites are anywhere, and hosts may have no zone database

	"github.com/jonboulle/clockwork"
	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	exitFailure  = 1
	exitBadInput = 2
	exitExpired  = 3
)

// Process is all that a command knows of the world outside.
type Process struct {
	Args    []string // without the program's name
	Environ []string
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer
	Clock   clockwork.Clock
}

// aliases maps the program's other names to the one command that each runs.
var aliases = map[string]string{"weatherwake-mcp": "serve", "weatherwake-worker": "worker", "weatherwake-receiver": "receiver"}

// Main runs this process as the program of that name, and returns the exit
// status. A name that is not an alias has every command.
func Main(program string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	// Go's HTTP client logs stray bytes from a server, which could echo a target's URL.
	log.SetOutput(io.Discard)
	only := aliases[strings.TrimSuffix(program, ".exe")]
	return Run(ctx, only, Process{os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr, clockwork.NewRealClock()})
}

// Run is [Main] for a given process. If only is set, it runs as that one command.
func Run(ctx context.Context, only string, p Process) int {
	a := &app{Process: p}
	defer a.close()
	cmd, err := a.root(only).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitError](err); ok {
		return int(status)
	}
	fmt.Fprintf(p.Stderr, "%s: %s\n", cmd.CommandPath(), describe(err, cmd))
	if !a.parsed {
		fmt.Fprintf(p.Stderr, "Run '%s --help' for what it accepts.\n", cmd.CommandPath())
	}
	if !a.parsed || isBadInput(err) {
		return exitBadInput
	}
	return exitFailure
}

// app is one run of a command.
type app struct {
	Process

	envFile string
	json    bool
	owner   *string // from --owner; nil for the operator
	parsed  bool    // the command line was understood

	settings settings.Settings
	log      *slog.Logger
	closers  []func()
}

// noEnvFile marks a command that reads an env file only when told to.
const noEnvFile = "no-env-file"

func (a *app) root(only string) *cobra.Command {
	root := &cobra.Command{
		Use:   "weatherwake",
		Short: "Park a condition on the weather, and get a signed webhook when the forecast meets it",
		Long: "Park a condition on the weather, and get a signed webhook when the forecast meets it.\n\n" + webhook.Notice +
			"\n\nExit status: 0 success, 1 failure, 2 bad input, 3 the wake expired or was interrupted (wait).",
		Example: `  weatherwake demo
  weatherwake wait --lat 35.7796 --lng -78.6382 --rule 'wind_gust_kmh < 30' --for-hours 3`,
	}
	commands := []*cobra.Command{
		a.demoCommand(), a.secretCommand(), a.placesCommand(), a.metricsCommand(),
		a.recipesCommand(), a.previewCommand(), a.windowsCommand(),
		a.registerCommand(), a.statusCommand(), a.listCommand(), a.updateCommand(), a.cancelCommand(), a.waitCommand(),
		a.redeliverCommand(), a.discardCommand(), a.digestCommand(), a.backupCommand(),
		a.uiCommand(), a.workerCommand(), a.receiverCommand(), a.serveCommand(), a.doctorCommand(), a.migrateCommand(),
		a.observeCommand(), a.stationsCommand(), a.outcomesCommand(), a.backtestCommand(), a.recordCommand(), a.calibrateCommand(),
	}
	a.addOwnerFlag(commands)
	if i := slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == only }); i >= 0 {
		root = commands[i]
		root.Use = strings.Replace(root.Use, only, "weatherwake-"+strings.Replace(only, "serve", "mcp", 1), 1)
	} else {
		root.AddCommand(commands...)
	}
	root.Version = version.String()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(append([]string{}, a.Args...))
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.PersistentFlags().StringVar(&a.envFile, "env-file", "", "read settings from this `file` too (default .env, except for serve)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// Cobra checks these only after this hook.
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		a.parsed = true
		return badInput(a.loadSettings(cmd))
	}
	return root
}

func (a *app) loadSettings(cmd *cobra.Command) (err error) {
	var file map[string]string
	switch {
	case a.envFile != "":
		file, err = settings.ReadFile(a.envFile, a.Environ)
	case cmd.Annotations[noEnvFile] == "":
		if info, statErr := os.Stat(".env"); !errors.Is(statErr, fs.ErrNotExist) && (statErr != nil || !info.IsDir()) {
			file, err = settings.ReadFile(".env", a.Environ)
		}
	}
	if err != nil {
		return err
	}
	if a.settings, err = settings.Load(a.Environ, file); err != nil {
		return err
	}
	options := &slog.HandlerOptions{Level: a.settings.LogLevel}
	a.log = slog.New(slog.NewTextHandler(a.Stderr, options))
	if a.settings.LogFormat == "json" {
		a.log = slog.New(slog.NewJSONHandler(a.Stderr, options))
	}
	return nil
}

func (a *app) onClose(f func()) { a.closers = append(a.closers, f) }

func (a *app) close() {
	for _, f := range slices.Backward(a.closers) {
		f()
	}
}

// show prints a value: as JSON under --json, and otherwise through text.
func show[T any](a *app, value T, text func(io.Writer, T)) error {
	if !a.json {
		text(a.Stdout, value)
		return nil
	}
	enc := json.NewEncoder(a.Stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}

// exitError ends a command that has already said all there is to say.
type exitError int

func (e exitError) Error() string { return fmt.Sprint("exit status ", int(e)) }

// inputError marks the user's own mistake.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

func isBadInput(err error) bool {
	return is[inputError](err) || is[*wake.FieldError](err) || is[*wake.ConflictError](err) || errors.Is(err, wake.ErrNotFound)
}

func is[E error](err error) bool { return errors.As(err, new(E)) }

// describe adds to a field's name the flag that sets it.
func describe(err error, cmd *cobra.Command) string {
	bad, ok := errors.AsType[*wake.FieldError](err)
	if !ok {
		return err.Error()
	}
	flag := strings.NewReplacer("rules", "rule", "tags", "tag", "idempotency_key", "key", "_", "-").Replace(bad.Field)
	switch {
	case bad.Field == "location":
		return fmt.Sprintf("location (--lat and --lng, or --location-id): %v", bad.Err)
	case cmd.Flags().Lookup(flag) == nil:
		return err.Error()
	}
	return fmt.Sprintf("%s (--%s): %v", bad.Field, flag, bad.Err)
}
