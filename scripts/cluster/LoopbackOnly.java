import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * A Java agent that makes a server which asks for every address listen on 127.0.0.1 instead.
 *
 * <p>No setting does this: the shuffle service and the three ports of each job's application master have 0.0.0.0 in
 * their code, and a cluster without Kerberos runs the commands of anyone who can reach it.
 */
public class LoopbackOnly {
  public static void premain(String args, Instrumentation jvm) throws Exception {
    // Every kind of socket in the JDK is bound through this one method.
    CtClass net = ClassPool.getDefault().get("sun.nio.ch.Net");
    net.getMethod("bind", "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V")
        .insertBefore("if ($3.isAnyLocalAddress()) $3 = java.net.InetAddress.getLoopbackAddress();");
    jvm.redefineClasses(new ClassDefinition(Class.forName("sun.nio.ch.Net"), net.toBytecode()));
  }
}
