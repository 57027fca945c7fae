package server

import (
	"crypto/tls"
	"net"
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/rpc/encryption"
)

const (
	clusterName = "active"
	loopback    = "127.0.0.1"
)

func serverConfig(store *config.SQL) (*config.Config, map[primitives.ServiceName]string, error) {
	services := map[string]config.Service{}
	addresses := map[primitives.ServiceName]string{}
	// Static membership wants all four services listed, although the system worker never runs.
	for _, name := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, nil, err
		}
		defer l.Close()
		addresses[name] = l.Addr().String()
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: l.Addr().(*net.TCPAddr).Port, BindOnIP: loopback}}
	}
	cfg := &config.Config{
		Global: config.Global{Membership: config.Membership{MaxJoinDuration: 30 * time.Second, BroadcastAddress: loopback}},
		Persistence: config.Persistence{
			DefaultStore:     "sqlite",
			VisibilityStore:  "sqlite",
			NumHistoryShards: 1,
			DataStores:       map[string]config.DataStore{"sqlite": {SQL: store}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		Services:            services,
		PublicClient:        config.PublicClient{HostPort: addresses[primitives.FrontendService]},
	}
	// Validating also fills in defaults.
	return cfg, addresses, cfg.Validate()
}

func tuning() dynamicconfig.StaticClient {
	return dynamicconfig.StaticClient{
		// At the default rate each activity in a loop waits 100 ms for the transfer queue.
		dynamicconfig.TransferProcessorMaxPollRPS.Key():         1000,
		dynamicconfig.TimerProcessorMaxPollRPS.Key():            1000,
		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
		dynamicconfig.EnableServerVersionCheck.Key():            false,
		// A lane's workflow id is used again as soon as its run is replaced.
		dynamicconfig.WorkflowIdReuseMinimalInterval.Key(): time.Duration(0),
	}
}

// mutualTLS puts the same key on the front door and on the ports between services.
type mutualTLS struct{ config *tls.Config }

func (m mutualTLS) GetInternodeServerConfig() (*tls.Config, error) { return m.config.Clone(), nil }
func (m mutualTLS) GetInternodeClientConfig() (*tls.Config, error) { return m.config.Clone(), nil }
func (m mutualTLS) GetFrontendServerConfig() (*tls.Config, error)  { return m.config.Clone(), nil }
func (m mutualTLS) GetFrontendClientConfig() (*tls.Config, error)  { return m.config.Clone(), nil }

func (m mutualTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) {
	return m.config.Clone(), nil
}

func (mutualTLS) GetExpiringCerts(time.Duration) (_, _ encryption.CertExpirationMap, _ error) {
	return nil, nil, nil
}
