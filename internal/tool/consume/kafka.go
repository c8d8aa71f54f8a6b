package consume

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// Kafka says how to reach a cluster. The tags make the fields into kong flags.
type Kafka struct {
	Brokers []string `required:"" placeholder:"HOST:PORT" help:"Some of the cluster's brokers, with commas between them."`

	TLS    bool   `name:"kafka-tls" help:"Use TLS. The next three flags say so too."`
	CACert string `name:"kafka-cacert" placeholder:"FILE" help:"Authorities to trust instead of the system's, in PEM."`
	Cert   string `name:"kafka-cert" placeholder:"FILE" help:"Client certificate, in PEM."`
	Key    string `name:"kafka-cert-key" placeholder:"FILE" help:"Its private key, in PEM."`

	SASL     string `name:"kafka-sasl" placeholder:"MECHANISM" help:"Log in by plain, scram-sha-256 or scram-sha-512. The password comes from RANKD_KAFKA_PASSWORD."`
	User     string `name:"kafka-user" placeholder:"NAME" help:"The user to log in as."`
	Password string `kong:"-"`

	more []kgo.Opt // for tests
}

func (k Kafka) clientOptions() ([]kgo.Opt, error) {
	options := append([]kgo.Opt{kgo.SeedBrokers(k.Brokers...), kgo.ClientID("rankd"), kgo.DisableClientMetrics()}, k.more...)
	if k.TLS || k.CACert+k.Cert+k.Key != "" {
		config := new(tls.Config)
		if err := (transfer.Endpoint{CACert: k.CACert, Cert: k.Cert, Key: k.Key}).Secure(config); err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if k.SASL == "" && k.User == "" {
		return options, nil
	}
	mechanism, err := k.mechanism()
	return append(options, kgo.SASL(mechanism)), err
}

func (k Kafka) mechanism() (sasl.Mechanism, error) {
	if k.SASL == "" || k.User == "" || k.Password == "" {
		return nil, errors.New("logging in to Kafka needs --kafka-sasl, --kafka-user and a password in RANKD_KAFKA_PASSWORD")
	}
	switch strings.ToLower(k.SASL) {
	case "plain":
		return plain.Auth{User: k.User, Pass: k.Password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: k.User, Pass: k.Password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: k.User, Pass: k.Password}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("--kafka-sasl %q: give plain, scram-sha-256 or scram-sha-512", k.SASL)
}
