import static net.bytebuddy.matcher.ElementMatchers.*;

import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

/**
 * Beam's Java servers listen on every interface whatever host they are given, and run any job that
 * they are sent. This agent binds them to loopback.
 */
public class Loopback {
  public static void premain(String arguments, Instrumentation instrumentation) {
    var binding = isConstructor().and(takesArgument(0, SocketAddress.class));
    new AgentBuilder.Default()
        .type(nameEndsWith(".io.grpc.netty.NettyServerBuilder"))
        .transform((builder, type, loader, module, domain) ->
            builder.visit(Advice.to(Loopback.class).on(binding)))
        .installOn(instrumentation);
  }

  @Advice.OnMethodEnter
  static void narrow(@Advice.Argument(value = 0, readOnly = false) SocketAddress address) {
    if (address instanceof InetSocketAddress) {
      int port = ((InetSocketAddress) address).getPort();
      address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
  }
}
