package server

import (
	"context"
	"fmt"

	otellog "go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/trace"
	"go.temporal.io/server/chasm"
	"go.temporal.io/server/client"
	"go.temporal.io/server/common/archiver/provider"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	persistence "go.temporal.io/server/common/persistence/client"
	"go.temporal.io/server/common/persistence/visibility"
	elasticsearch "go.temporal.io/server/common/persistence/visibility/store/elasticsearch/client"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/common/resource"
	"go.temporal.io/server/common/rpc/auth"
	"go.temporal.io/server/common/rpc/encryption"
	"go.temporal.io/server/common/searchattribute"
	"go.temporal.io/server/common/telemetry"
	"go.temporal.io/server/common/wideevents"
	"go.temporal.io/server/service/frontend"
	"go.temporal.io/server/service/history"
	"go.temporal.io/server/service/history/replication"
	"go.temporal.io/server/service/history/tasks"
	"go.temporal.io/server/service/matching"
	"go.uber.org/fx"
	"google.golang.org/grpc"
)

// startServices starts the three services that a run needs, each after those that it calls. Temporal's own NewServer
// would also link the system worker, and with it the clients of Kubernetes and two clouds: a quarter of the binary.
func startServices(cfg *config.Config, hosts map[primitives.ServiceName]static.Hosts, keys encryption.TLSConfigProvider, logger log.Logger) error {
	for _, service := range []struct {
		name   primitives.ServiceName
		module fx.Option
	}{
		{primitives.MatchingService, matching.Module},
		{primitives.HistoryService, fx.Options(history.QueueModule, history.Module, replication.Module)},
		{primitives.FrontendService, fx.Options(frontend.Module, given[[]grpc.UnaryServerInterceptor](nil))},
	} {
		app := fx.New(
			fx.NopLogger,
			fx.Supply(service.name, cfg, cfg.Persistence, cfg.ClusterMetadata),
			given(keys), given(logger), given[dynamicconfig.Client](tuning()),
			static.MembershipModule(hosts),
			defaults(), unused(),
			service.module,
		)
		if err := app.Start(context.Background()); err != nil {
			return fmt.Errorf("starting Temporal's %s service: %w", service.name, err)
		}
	}
	return nil
}

// defaults is what each service asks for and a server with no options has. Mutual TLS is the only access control.
func defaults() fx.Option {
	return fx.Options(
		resource.DefaultOptions,
		chasm.Module,
		fx.Provide(resource.DefaultSnTaggedLoggerProvider, persistence.FactoryProvider, client.NewFactoryProvider, metrics.NewServerStatsHandler),
		given[resolver.ServiceResolver](resolver.NewNoopResolver()),
		given[tasks.TaskCategoryRegistry](tasks.NewDefaultTaskCategoryRegistry()),
		given[metrics.Handler](metrics.NoopMetricsHandler),
		given[trace.TracerProvider](telemetry.NoopTracerProvider),
		given[otellog.Logger](wideevents.NoopLogger()),
		given(authorization.NewNoopAuthorizer()),
		given(authorization.NewNoopClaimMapper()),
	)
}

// unused are the server's extension points, which must be named even when they are empty.
func unused() fx.Option {
	return fx.Options(
		given[persistence.AbstractDataStoreFactory](nil),
		given[visibility.VisibilityStoreFactory](nil),
		given[provider.CustomHistoryArchiverFactory](nil),
		given[provider.CustomVisibilityArchiverFactory](nil),
		given[elasticsearch.Client](nil),
		given[searchattribute.Mapper](nil),
		given[authorization.JWTAudienceMapper](nil),
		given[auth.TokenProvider](nil),
		given[resource.NamespaceLogger](nil),
		given[telemetry.ServerStatsHandler](nil),
		given[telemetry.ClientStatsHandler](nil),
		given[[]grpc.StreamServerInterceptor](nil),
	)
}

// given supplies a value under its static type, where fx.Supply would take the dynamic one.
func given[T any](value T) fx.Option { return fx.Provide(func() T { return value }) }
