<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>weft-interop</artifactId>
  <name>Weft interoperability tests</name>
  <description>Tests of Weft against native UCX and Open MPI. Nothing here is published.</description>

  <properties>
    <jar.skipIfEmpty>true</jar.skipIfEmpty>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-collectives</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The RDMA guest boots once, so it runs core's suites and perftest too. -->
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-uct</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>all</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <jvm>${project.basedir}/src/test/private-network/bin/java</jvm>
              <environmentVariables>
                <TESTED_JAVA>${java.home}/bin/java</TESTED_JAVA>
              </environmentVariables>
            </configuration>
            <executions>
              <execution>
                <id>portable</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <argLine>--illegal-native-access=deny</argLine>
                  <reportNameSuffix>portable</reportNameSuffix>
                  <environmentVariables>
                    <SECOND_ADDRESS>203.0.113.1</SECOND_ADDRESS>
                  </environmentVariables>
                  <!-- These need RDMA or shared memory. -->
                  <excludes>
                    <exclude>OpenMpiTest</exclude>
                    <exclude>RdmaGuestTest</exclude>
                    <exclude>SharedMemoryTest</exclude>
                  </excludes>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
