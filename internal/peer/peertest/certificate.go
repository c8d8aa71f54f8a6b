package peertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A Certificate is for localhost and its addresses. It signs itself, so a client
// takes CertFile as its authority.
type Certificate struct {
	CertFile, KeyFile string // in PEM
	// Server presents the certificate, and Client trusts no other.
	Server, Client *tls.Config
}

// NewCertificate makes a certificate whose files last as long as the test.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("making a certificate: %v", err)
		}
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		IsCA:        true, BasicConstraintsValid: true,
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(err)

	dir := t.TempDir()
	certFile, keyFile := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	check(os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	check(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))

	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	check(err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	return Certificate{
		CertFile: certFile,
		KeyFile:  keyFile,
		Server:   &tls.Config{Certificates: []tls.Certificate{pair}},
		Client:   &tls.Config{RootCAs: roots, ServerName: "localhost"},
	}
}
