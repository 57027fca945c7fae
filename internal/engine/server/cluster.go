package server

import (
	"context"
	"errors"

	"go.temporal.io/api/serviceerror"
	persistencespb "go.temporal.io/server/api/persistence/v1"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence"
	"go.temporal.io/server/common/persistence/client"
	"go.temporal.io/server/common/persistence/serialization"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/common/searchattribute/sadefs"
	"go.temporal.io/server/common/telemetry"
)

// enrol writes what the services expect to find in the database: the system's namespace, and the cluster's record with
// the address of this start. It puts that record into cfg.
func enrol(ctx context.Context, cfg *config.Config, logger log.Logger) error {
	serializer := serialization.NewSerializer()
	factory := client.FactoryProvider(client.NewFactoryParams{
		DataStoreFactory: client.DataStoreFactoryProvider(clusterName, resolver.NewNoopResolver(), &cfg.Persistence, nil, logger,
			metrics.NoopMetricsHandler, telemetry.NoopTracerProvider, serializer),
		Cfg: &cfg.Persistence, ClusterName: clusterName, MetricsHandler: metrics.NoopMetricsHandler, Logger: logger, Serializer: serializer,
	})
	defer factory.Close()

	namespaces, err := factory.NewMetadataManager()
	if err != nil {
		return err
	}
	defer namespaces.Close()
	if err := namespaces.InitializeSystemNamespaces(ctx, clusterName); err != nil {
		return err
	}

	clusters, err := factory.NewClusterMetadataManager()
	if err != nil {
		return err
	}
	defer clusters.Close()
	record, err := clusters.GetCurrentClusterMetadata(ctx)
	if _, first := errors.AsType[*serviceerror.NotFound](err); first {
		record = &persistence.GetClusterMetadataResponse{ClusterMetadata: newCluster(cfg)}
	} else if err != nil {
		return err
	}
	record.ClusterAddress = cfg.PublicClient.HostPort
	if _, err := clusters.SaveClusterMetadata(ctx, (*persistence.SaveClusterMetadataRequest)(record)); err != nil {
		return err
	}
	cfg.ClusterMetadata.ClusterInformation = map[string]cluster.ClusterInformation{clusterName: *cluster.ClusterInformationFromDB(record)}
	return nil
}

func newCluster(cfg *config.Config) *persistencespb.ClusterMetadata {
	index := cfg.Persistence.GetVisibilityStoreConfig()
	return &persistencespb.ClusterMetadata{
		ClusterName:              clusterName,
		ClusterId:                primitives.NewUUID().String(),
		HistoryShardCount:        cfg.Persistence.NumHistoryShards,
		FailoverVersionIncrement: cfg.ClusterMetadata.FailoverVersionIncrement,
		InitialFailoverVersion:   1,
		IsConnectionEnabled:      true,
		UseClusterIdMembership:   true,
		IndexSearchAttributes:    map[string]*persistencespb.IndexSearchAttributes{index.GetIndexName(): sadefs.GetDBIndexSearchAttributes(nil)},
	}
}
