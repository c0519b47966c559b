package resume_test

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook/resume"
)

// actAsCommand turns the test binary into an operator's program, if asked.
func actAsCommand() {
	role := os.Getenv("RESUME_TEST_EXIT")
	if role == "" {
		return
	}
	if role == "never" {
		<-time.After(time.Minute)
	}
	fmt.Println(os.Args[1:], os.Getenv("WEATHERWAKE_EVENT_KEY"), os.Getenv("WEATHERWAKE_EVENT_TYPE"), os.Getenv("WEATHERWAKE_WAKE_ID"))
	fmt.Fprintf(os.Stderr, "%s", must(io.ReadAll(os.Stdin)))
	os.Exit(must(strconv.Atoi(role)))
}

func command(exit string, output io.Writer) *resume.Command {
	return must(resume.NewCommand(resume.CommandConfig{
		Args: []string{os.Args[0], "$HOME; x"}, Env: []string{"RESUME_TEST_EXIT=" + exit, "GORACE=atexit_sleep_ms=0"}, Output: output,
	}))
}

func TestCommandGetsTheEventOnStandardInput(t *testing.T) {
	m := met("$(a)", 2)
	for exit, want := range map[string]resume.State{"0": resume.Resumed, "1": resume.Pending, "65": resume.Failed} {
		var output strings.Builder
		newRig(t, resume.Config{Resumer: command(exit, &output)}).accept(m).tick().shows(m.ID + " " + string(want))
		if want := "[$HOME; x] wake:$(a):2 wake.met $(a)\n" + string(m.Body); !strings.HasPrefix(output.String(), want) {
			t.Errorf("the program printed %q, want %q", &output, want)
		}
	}
}

func TestCommandThatHangsIsStoppedAndTriedAgain(t *testing.T) {
	r := newRig(t, resume.Config{Resumer: command("never", nil), Timeout: 50 * time.Millisecond})
	if job := r.accept(met("a", 1)).tick().job("a1"); job.State != resume.Pending || !strings.Contains(job.Detail, "was stopped") {
		t.Errorf("got %+v", job)
	}
}
