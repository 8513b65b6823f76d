import static net.bytebuddy.matcher.ElementMatchers.*;

import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

/** Changes two habits of Beam's Java servers for which they have no option. */
public class Agent {
  public static void premain(String arguments, Instrumentation instrumentation) {
    var binding = isConstructor().and(takesArgument(0, SocketAddress.class));
    var detection = named("detectClassPathResourcesToStage");
    new AgentBuilder.Default()
        .type(nameEndsWith(".io.grpc.netty.NettyServerBuilder"))
        .transform((builder, type, loader, module, domain) ->
            builder.visit(Advice.to(Loopback.class).on(binding)))
        .type(nameEndsWith(".construction.resources.PipelineResources"))
        .transform((builder, type, loader, module, domain) ->
            builder.visit(Advice.to(OneJar.class).on(detection)))
        .installOn(instrumentation);
  }

  /** They listen on every interface whatever host they are given, and run any job that is sent. */
  static class Loopback {
    @Advice.OnMethodEnter
    static void narrow(@Advice.Argument(value = 0, readOnly = false) SocketAddress address) {
      if (address instanceof InetSocketAddress) {
        int port = ((InetSocketAddress) address).getPort();
        address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
      }
    }
  }

  /** They send all their jars with each job, though our TaskManagers have them. One must go. */
  static class OneJar {
    @Advice.OnMethodExit
    static void shorten(@Advice.Return(readOnly = false) List<String> jars) {
      jars = new ArrayList<>(jars.subList(0, 1));
    }
  }
}
