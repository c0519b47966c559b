package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/webhook"
)

func (a *app) secretCommand() *cobra.Command {
	type output struct {
		Secret string `json:"secret"`
	}
	return &cobra.Command{
		Use:         "secret",
		Short:       "Print a new secret for signing events",
		Example:     `  echo "WEATHERWAKE_WEBHOOK_SECRET=$(weatherwake secret)" >> .env`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{noEnvFile: "it needs no setting"},
		RunE: func(*cobra.Command, []string) error {
			return show(a, output{webhook.NewSecret()}, func(w io.Writer, o output) { fmt.Fprintln(w, o.Secret) })
		},
	}
}
