package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/wake"
)

func (a *app) digestCommand() *cobra.Command {
	var tag string
	var notify []string
	cmd := &cobra.Command{
		Use:   "digest",
		Short: "Print or send the coming days of the live wakes",
		Long: `Print or send the coming seven days of the live wakes, by day and label, with
those that have nothing in sight and those that need attention.

It reads what the workers last saw, and asks no source. WEATHERWAKE_DIGEST, such as
'phone 06:30 Europe/Berlin', has the workers send it each day.`,
		Example: "  weatherwake digest --tag orchards\n  weatherwake digest --notify phone",
		Args:    cobra.MatchAll(cobra.NoArgs, noBlankFilter("tag")),
		RunE: onEngine(a, printDigest, func(ctx context.Context, engine *wake.Engine, _ []string) (wake.Digest, error) {
			return engine.Digest(ctx, tag)
		}),
	}
	cmd.Flags().StringVar(&tag, "tag", "", "only wakes with this `tag`")
	cmd.Flags().StringSliceVar(&notify, "notify", nil, "send it to the target with this `name`, and do not print it; repeat for more")
	runWhenGiven(cmd, "notify", onEngine(a, printSent, func(ctx context.Context, engine *wake.Engine, _ []string) (sent, error) {
		if len(notify) == 0 {
			return sent{}, badInput(errors.New("--notify is blank; give it a target's name"))
		}
		errs := []error{a.checkTargets()}
		for _, name := range notify {
			errs = append(errs, engine.SendDigest(ctx, name, tag))
		}
		return sent{notify}, errors.Join(errs...)
	}))
	return cmd
}

func printDigest(w io.Writer, d wake.Digest) {
	fmt.Fprint(w, d.Text(0), "\n\n")
	render.Field(w, "", strings.TrimSpace(d.Attribution))
	render.Field(w, "", d.Notice)
}

type sent struct {
	To []string `json:"sent_to"`
}

func printSent(w io.Writer, s sent) { fmt.Fprintf(w, "Sent to %s.\n", strings.Join(s.To, ", ")) }

// digests returns the schedules in the settings. Silence must mean that nothing was
// coming, so one that could never be sent is refused.
func (a *app) digests() ([]wake.DigestSchedule, error) {
	schedules, err := a.settings.Digests()
	for _, s := range schedules {
		if !slices.ContainsFunc(a.settings.Targets, func(t settings.Target) bool { return t.Name == s.Target }) {
			err = fmt.Errorf("WEATHERWAKE_DIGEST names %q, but WEATHERWAKE_TARGET_%s is not set", s.Target, strings.ToUpper(s.Target))
		}
	}
	return schedules, badInput(err)
}
