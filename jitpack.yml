# bin/check-packages runs the install command in a fresh clone, so keep it on one line.
before_install:
  - sdk install java 25-open
  - sdk use java 25-open
install:
  - ./mvnw --batch-mode --no-transfer-progress -Dquick -DskipTests -Prelease --projects core,uct,collectives,cli,jucx,netty,micrometer,spark,bom --also-make install
