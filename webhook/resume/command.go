package resume

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// exitDataError is EX_DATAERR of sysexits.h.
const exitDataError = 65

// CommandConfig configures a [Command].
type CommandConfig struct {
	// Args is the program and its arguments. Required. No shell reads them.
	Args []string
	// Env is the program's environment. The default is this process's.
	Env []string
	// Output takes what the program prints. The default discards it.
	Output io.Writer
}

// Command runs a program for each event, with the event on standard input and
// never in the arguments. The environment gains WEATHERWAKE_EVENT_KEY, by which
// to drop repeats, WEATHERWAKE_EVENT_TYPE and WEATHERWAKE_WAKE_ID.
//
// Exit status 0 is [Resumed], 65 fails the job at once, and any other is tried
// again. A program that outlasts the worker's timeout is killed.
type Command struct {
	args, env []string
	output    io.Writer
}

// NewCommand checks that the program can be found, and returns a resumer.
func NewCommand(cfg CommandConfig) (*Command, error) {
	if len(cfg.Args) == 0 {
		return nil, errors.New("command Args is required: want a program and its arguments")
	}
	if _, err := exec.LookPath(cfg.Args[0]); err != nil {
		return nil, fmt.Errorf("command Args: %w", err)
	}
	c := &Command{args: slices.Clone(cfg.Args), env: slices.Clone(cfg.Env)}
	if cfg.Output != nil {
		c.output = &lockedWriter{w: cfg.Output}
	}
	return c, nil
}

// Resume implements [Resumer].
func (c *Command) Resume(ctx context.Context, d Delivery) (State, error) {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Env = c.env
	cmd.Env = append(cmd.Environ(),
		"WEATHERWAKE_EVENT_KEY="+d.Event.Key(),
		"WEATHERWAKE_EVENT_TYPE="+string(d.Event.Type),
		"WEATHERWAKE_WAKE_ID="+d.Event.WakeID)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(d.Message.Body), c.output, c.output
	cmd.WaitDelay = time.Second // a child left running may hold the pipes open

	err := cmd.Run()
	name := filepath.Base(c.args[0])
	switch status := cmd.ProcessState.ExitCode(); {
	case status == 0:
		return Resumed, nil
	case status == exitDataError:
		return "", fmt.Errorf("%w: %s: %w", ErrPermanent, name, err)
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s was stopped: %w", name, ctx.Err())
	default:
		return "", fmt.Errorf("%s: %w", name, err)
	}
}

// lockedWriter lets programs that run at once share a writer.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
